"""Read what a DoomMake project builds, without running any of it."""
