"""From a training to a finished task, and the evaluation that it is judged by."""

from annstudio.judging.forecasts import ForecastJudge
from annstudio.judging.judge import Judge
from annstudio.judging.mended import MendedJudge
from annstudio.judging.rows import RowJudge
from annstudio.judging.unusual import UnusualJudge
from annstudio.project.project import Project


def judge_for(project: Project) -> type[Judge]:
    return next(judge for judge in (UnusualJudge, ForecastJudge, MendedJudge, RowJudge) if judge.suits(project))
