"""Everything that touches a disk: sources, outputs and the artifact store."""
