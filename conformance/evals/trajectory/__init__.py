"""Cases of several steps, whose trajectory, response and effects are judged apart."""

from conformance.evals.trajectory.case import TrajectoryCase
from conformance.evals.trajectory.run import check_trajectory, run_trajectory

__all__ = ["TrajectoryCase", "check_trajectory", "run_trajectory"]
