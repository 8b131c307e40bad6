"""The deployable model: choosing, fitting, calibrating, saving and applying it."""
