"""The Cross-check screen: an archive's misfiled photographs, one finding at a time."""
