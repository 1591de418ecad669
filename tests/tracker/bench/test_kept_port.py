"""A board that restarts whenever its port is opened."""

from unittest.mock import Mock

import pytest

from drivers.errors import StageError
from drivers.stages.grbl.stage import GrblStage
from tests.hardware import Wired
from tracker.bench.kept_port import KeptPort


@pytest.fixture
def board(monkeypatch):
    board = Wired("grbl", "cable-pulled@100+1", world={"restarts_on_connecting": True})
    monkeypatch.setattr("tracker.bench.kept_port.grbl_port", lambda settings: board)
    board.kept = KeptPort()
    with stage_of(board) as stage:
        stage.home(here=True)
    return board


def stage_of(board):
    settings = board.settings.model_copy(update={"driver": "grbl"})
    return GrblStage(settings, board.clock, board.kept.lend(settings), board.note)


@pytest.mark.parametrize("is_let_go", [False, True])
def test_the_origin_lasts_for_as_long_as_the_port_is_kept(board, is_let_go):
    if is_let_go:
        board.kept.let_go()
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
