"""ONNX Runtime sessions of one thread each."""

from pathlib import Path

import onnxruntime

onnxruntime.disable_telemetry_events()
# One arena for all sessions, so that a product is written to memory that is still in the cache.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg({}),
)


def open_session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Whole batches side by side keep cores busier.
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # Shapes hardly ever repeat.
    options.add_session_config_entry("session.use_env_allocators", "1")
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        # On a CPU, these fused kernels are slower than the ones that they replace.
        disabled_optimizers=["SkipLayerNormFusion", "BiasGeluFusion"],
    )
