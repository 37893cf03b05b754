"""Traces as files, for Inspect and `retinaid trace`. Only PNG, SVG and PDF load Qt."""
