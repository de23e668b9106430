"""The web site of the lab: one Django app per noun."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labsite.settings")
# torch shares the cores with the web server and the rig, which spinning threads would starve.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# numpy's products here are small, and its threads spin long after each one.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
