"""The rig: devices, their simulators, the worker that drives them and its guard."""
