"""The geometry and movement of one track. `worm.py` joins the rest."""
