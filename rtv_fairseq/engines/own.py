"""The engine for each of our own networks."""

from rtv_fairseq.assets import Assets
from rtv_fairseq.config import RECOVERSAT, SearchSettings
from rtv_fairseq.engines.piece_engine import PieceEngine
from rtv_fairseq.engines.recoversat.engine import RecoverSatEngine
from rtv_fairseq.engines.term_aware.engine import TermAwareEngine
from rtv_fairseq.runtime.runner import Runner


def own_engine(runner: Runner, assets: Assets, settings: SearchSettings) -> PieceEngine:
    if runner.config.kind == RECOVERSAT:
        return RecoverSatEngine(runner, assets)
    return TermAwareEngine(runner, assets, settings)
