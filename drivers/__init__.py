"""Stage and camera interfaces, and the real devices behind them."""
