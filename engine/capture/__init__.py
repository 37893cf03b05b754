"""Image files, cameras, video and watched folders."""
