"""Judging an autoencoder: each row or picture is ranked by the copies that left it out."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from msgspec.structs import replace

from annstudio.engine.cores import computing
from annstudio.engine.evaluator import traced
from annstudio.engine.site import run
from annstudio.judging.judge import Conclusion, Judge, Judged
from annstudio.progress import Progress
from annstudio.project.project import Project
from annstudio.scoring.evaluation import Evaluation, all_judged_rows, leaves_out, outputs_for
from annstudio.tasks.unusual import Unusual

_ROWS_AT_A_TIME, _SAMPLED_VALUES = 20_000, 2**22


class UnusualJudge(Judge):
    @classmethod
    def suits(cls, project: Project) -> bool:
        return project.design.unusual

    @classmethod
    def backtests(cls, project: Project) -> bool:
        return False

    def judged(self, backtests: Sequence[Judge], reported: bool, progress: Progress) -> Judged:
        dataset, training, split = self.dataset, self.training, self.dataset.split
        task, rows = cast(Unusual, dataset.preprocessing.task), all_judged_rows(split)
        outputs = outputs_for(training.objective.graph, training.best_weights, dataset.inputs, split, progress)
        if not np.isfinite(outputs).all():
            raise training.diverged()
        task = self._probed(task, rows).scaled_to(outputs)
        parts = [slice(start, start + _ROWS_AT_A_TIME) for start in range(0, len(rows), _ROWS_AT_A_TIME)]
        estimates = [task.decode(outputs[:, part], dataset.cells(rows[part], task.columns)) for part in parts]
        found = Evaluation(
            rows, dataset.truth[rows], np.concatenate(estimates), leaves_out(split), dataset.groups[rows]
        )
        return Judged(task.tuned(found), found)

    def concluded(self, found: Judged) -> Conclusion:
        return Conclusion(found.task)

    def _probed(self, task: Unusual, rows: np.ndarray) -> Unusual:
        """With how much the inputs vary, and how well it rebuilds them when each column or pixel is shuffled."""
        graph, weights, rng = self.training.objective.graph, self.training.best_weights, np.random.default_rng(0)
        some = rng.permutation(rows)[: np.clip(_SAMPLED_VALUES // graph.row_size, 32, 2000)]
        program = traced(graph, weights[:1], self.dataset.inputs, some)
        inputs = program.input.data
        sizes, each = zip(*task.head.rebuilt, strict=True)
        variation = float(inputs.var(-1, dtype=float).ravel() @ np.repeat(each, sizes)) or 1.0
        if task.watched:  # a category's inputs stay together, or no row could have them
            for stretch in np.split(inputs, np.cumsum(sizes[:-1]), 1):
                rng.shuffle(stretch, axis=-1)
        else:
            rng.permuted(inputs, axis=-1, out=inputs)
        with computing():
            run(program.forward)
        return replace(task, variation=variation, scrambled=1 - float(program.output.sum(1).mean()) / variation)
