"""Synthetic eyes, for the demo and for tests that must run anywhere. No accuracy claim rests on them."""

from engine.lab.synthetic.camera import SyntheticCamera
from engine.lab.synthetic.conditions import Conditions
from engine.lab.synthetic.eye import SyntheticEye

__all__ = ["Conditions", "SyntheticCamera", "SyntheticEye"]
