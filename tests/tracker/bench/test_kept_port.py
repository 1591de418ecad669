"""A board that restarts whenever its port is opened."""

from unittest.mock import Mock

import pytest

from drivers.errors import StageError
from drivers.stages.grbl.stage import GrblStage
from tests.hardware import Wired
from tracker.bench.kept_port import keep_ports, kept_port


@pytest.fixture
def board(monkeypatch):
    board = Wired("grbl", "cable-pulled@100+1", world={"restarts_on_connecting": True})
    monkeypatch.setattr("tracker.bench.kept_port.grbl_port", lambda settings: board)
    keep_ports(True)
    with stage_of(board) as stage:
        stage.home(here=True)
    yield board
    keep_ports(False)


def stage_of(board):
    settings = board.settings.model_copy(update={"driver": "grbl"})
    return GrblStage(settings, board.clock, kept_port(settings) or board, board.note)


@pytest.mark.parametrize("is_let_go", [False, True])
def test_the_origin_lasts_for_as_long_as_the_port_is_kept(board, is_let_go):
    if is_let_go:
        keep_ports(False)
    with stage_of(board) as stage:
        assert stage.has_origin != is_let_go


def test_a_stage_that_reconnects_opens_the_port_anew(board):
    with stage_of(board) as stage:
        stage.close()
        board.open = Mock(side_effect=StageError("unplugged"))
        with pytest.raises(StageError, match="unplugged"):
            stage.open()


def test_a_port_that_has_failed_is_not_kept(board):
    board.clock.sleep_until(100.5)
    with pytest.raises(StageError):
        stage_of(board).open()
    board.clock.sleep(1)
    with stage_of(board) as stage:
        assert not stage.has_origin
