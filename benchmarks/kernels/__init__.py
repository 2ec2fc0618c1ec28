"""Measures the kernel methods on SemEval-2010 Task 8."""
