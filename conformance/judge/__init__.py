"""A model marks a server, or any text, against a rubric. We check its quotes and add up the mark."""

from conformance.judge.judgement import Judgement
from conformance.judge.rubric import Rubric, load_rubric
from conformance.judge.run import judge_text, judge_tree

__all__ = ["Judgement", "Rubric", "judge_text", "judge_tree", "load_rubric"]
