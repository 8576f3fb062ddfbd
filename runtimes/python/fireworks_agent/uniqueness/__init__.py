"""Gives each clone its own random numbers, except from generators that were seeded on purpose."""
