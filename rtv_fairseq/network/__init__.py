"""Encoder and decoder in plain torch."""

from rtv_fairseq.config import RECOVERSAT, NetworkConfig
from rtv_fairseq.network.pointer import Pointer
from rtv_fairseq.network.recoversat import RecoverSat
from rtv_fairseq.network.stacks import Network


def build_network(config: NetworkConfig) -> Network:
    return RecoverSat(config) if config.kind == RECOVERSAT else Pointer(config)
