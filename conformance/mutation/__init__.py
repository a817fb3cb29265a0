"""Puts a scorer on trial: injects defects and harmless changes into copies, and sees what turns red."""
