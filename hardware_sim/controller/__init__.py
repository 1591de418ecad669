"""Stage controllers that parse the real drivers' bytes, and the motors behind them."""

from hardware_sim.controller.base import Controller

__all__ = ["Controller"]
