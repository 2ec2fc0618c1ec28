"""The entity-centric dependency tree (EDT) relation model."""
