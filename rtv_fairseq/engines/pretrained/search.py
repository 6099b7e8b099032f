"""The search for a model that never saw a term.

The model writes a draft. While that lacks a term, the search weighs the term's first token at each
word, forces it at the best place, and lets the model finish. Terms are settled from left to right,
so that a later one cannot undo an earlier.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from rtv_fairseq.arrays import Floats
from rtv_fairseq.engines.pretrained.draft import Draft
from rtv_fairseq.engines.pretrained.subwords import Subwords
from rtv_fairseq.runtime.ct2_runner import Continuation, Ct2Runner, Prompt, Tokens

_MOST_ROUNDS = 12  # after these, the terms that are left go in with no new continuation
_MOST_SPELLINGS = 8
_LOOP_TOKENS, _LOOP_TIMES = 4, 3
_FREE_PER_SOURCE, _FREE_EXTRA = 2.5, 15
# `benchmarks/constants.py` tries other values of these on dev.
_LEAST_BEAM = 2  # after a forced term: a greedy search is often lost there, and rambles
_LIKENESS_BONUS = 6.0  # nats, for a place where the model wrote nearly the term


def _loops(tokens: Tokens) -> bool:
    runs = Counter(zip(*(tokens[i:] for i in range(_LOOP_TOKENS)), strict=False))
    return max(runs.values(), default=0) >= _LOOP_TIMES


class Option(NamedTuple):
    """One way to force a term."""

    merit: float
    number: int
    cut: int
    spelling: str


@dataclass
class Job:
    source: Tokens
    limit: int  # of a draft's tokens
    draft: Draft
    score: float = 0.0
    inserted: dict[int, int] | None = None  # once it is done: see `Draft.finished`


@dataclass
class TermSearch:
    runner: Ct2Runner
    target: Subwords
    opening: Tokens  # what every target starts with, such as its language's tag
    longest: int  # the most tokens that the model has positions for
    spaced: bool
    beam: int
    barred: Sequence[Tokens]

    def _continued(self, starts: Sequence[tuple[Job, Tokens]], beam: int) -> list[Continuation]:
        prompts = [
            Prompt(
                job.source,
                [*self.opening, *start],
                len(self.opening) + max(job.limit, len(start) + 1),
            )
            for job, start in starts
        ]
        found = self.runner.continued(prompts, beam, self.barred)
        # Barred from the start, a repeat would garble a long word that rightly comes twice.
        looping = [i for i, each in enumerate(found) if _loops(each.tokens)]
        again = [prompts[i] for i in looping]
        for i, each in zip(
            looping, self.runner.continued(again, beam, self.barred, _LOOP_TOKENS), strict=True
        ):
            found[i] = each
        return found

    def _spellings(self, draft: Draft) -> list[tuple[int, str]]:
        return [
            (number, spelling)
            for number in draft.unplaced()
            for spelling in islice(draft.wanted[number].spellings, _MOST_SPELLINGS)
        ]

    def _tokens(self, spelling: str, is_joined: bool) -> Tokens:
        joined = self.target.joined_tokens(spelling) if is_joined else None
        return joined or self.target.tokens(spelling)

    def _best_options(self, draft: Draft, weights: Floats) -> dict[int, Option]:
        """For each unplaced term. `weights` has a column for each spelling, spaced and joined."""
        weights, cuts = weights[len(self.opening) :], draft.cuts(self.spaced) or [len(draft.tokens)]
        best: dict[int, Option] = {}
        for column, (number, spelling) in enumerate(self._spellings(draft)):
            matcher = SequenceMatcher(b=spelling.lower(), autojunk=False)
            least = min(draft.missing.get(number, 0), draft.offsets[cuts[-1]])
            for cut in (cut for cut in cuts if draft.offsets[cut] >= least):
                merit = weights.item(cut, 2 * column + draft.joins(cut, self.spaced))
                matcher.set_seq1(draft.text[draft.offsets[cut] :].lstrip()[: len(spelling)].lower())
                if matcher.quick_ratio() > 0.5:
                    merit += _LIKENESS_BONUS * max(2 * matcher.ratio() - 1, 0)
                if number not in best or merit > best[number].merit:
                    best[number] = Option(merit, number, cut, spelling)
        return best

    def _weighed_options(self, jobs: Sequence[Job]) -> list[dict[int, Option]]:
        targets, asked = [], []
        for job in jobs:
            whole = [*self.opening, *job.draft.tokens]
            targets.append(Prompt(job.source, whole, len(whole) + 1))
            spellings = (spelling for _, spelling in self._spellings(job.draft))
            asked.append(
                [self._tokens(s, joined)[0] for s in spellings for joined in (False, True)]
            )
        weighed = self.runner.weighed(targets, asked)
        return [
            self._best_options(job.draft, each) for job, each in zip(jobs, weighed, strict=True)
        ]

    def _give_up(self, job: Job, options: dict[int, Option]) -> None:
        """The terms that are left go to their best places, and those of a chain in its order."""
        draft, job.inserted, after = job.draft, {}, 0
        for number in draft.unplaced():
            at = draft.offsets[options[number].cut]
            if number in draft.chain:
                at = after = max(at, after, draft.missing.get(number, 0))
            job.inserted[number] = at

    def _repair(self, jobs: Sequence[Job], is_last: bool) -> None:
        """Settle one more term of each."""
        forced = []
        for job, options in zip(jobs, self._weighed_options(jobs), strict=True):
            draft = job.draft
            option = min((options[number] for number in draft.missing), key=lambda each: each.cut)
            term = self._tokens(option.spelling, draft.joins(option.cut, self.spaced))
            if is_last or len(self.opening) + option.cut + len(term) + 1 >= self.longest:
                self._give_up(job, options)
            else:
                forced.append((job, option, term))
        starts = [(job, [*job.draft.tokens[: option.cut], *term]) for job, option, term in forced]
        continued = self._continued(starts, max(self.beam, _LEAST_BEAM))
        for (job, (_, number, cut, spelling), term), rest in zip(forced, continued, strict=True):
            form = job.draft.wanted[number].spellings[spelling]
            job.draft, job.score = (
                job.draft.forced(cut, number, form, term, rest.tokens),
                rest.score,
            )

    def drafted(self, inputs: Sequence[tuple[Tokens, Draft]]) -> list[Job]:
        """A job for each source, from a draft that has its terms and no tokens yet."""
        room = self.longest - len(self.opening) - 2
        jobs = [
            Job(source, min(int(_FREE_PER_SOURCE * len(source)) + _FREE_EXTRA, room), draft)
            for source, draft in inputs
        ]
        for job, (tokens, score) in zip(
            jobs, self._continued([(j, []) for j in jobs], self.beam), strict=True
        ):
            job.draft, job.score = Draft(job.draft.wanted, job.draft.chain, tokens), score
        return jobs

    def complete(self, jobs: Sequence[Job]) -> None:
        for rounds_left in reversed(range(_MOST_ROUNDS + 1)):
            if lacking := [job for job in jobs if job.draft.missing and job.inserted is None]:
                self._repair(lacking, is_last=not rounds_left)
