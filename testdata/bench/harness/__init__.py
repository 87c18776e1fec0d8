"""The parts of peers_jobs.py."""
