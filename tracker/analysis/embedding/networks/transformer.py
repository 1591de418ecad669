"""The network that fills in the end of a sequence of poses, and so learns a behaviour vector."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.analysis.embedding.inputs.steps import VISIBLE, WINDOW
from tracker.analysis.embedding.networks.facts import BEHAVIOUR_SIZE as WIDTH
from tracker.analysis.embedding.networks.facts import POSE_SIZE, Shape

LEAST_SPREAD = 1e-3  # or a worm that never moved would have its noise blown up
DISTANCE_UNIT = 4  # unrelated poses are about 11 apart
INPUT_DROPOUT = 0.1  # against learning a few animals' sequences by heart


class Block(nn.Module):
    def __init__(self, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.Linear(WIDTH, 2 * WIDTH), nn.LeakyReLU(), nn.Linear(2 * WIDTH, WIDTH), nn.Dropout(dropout)
        )
        self.attention_norm, self.output_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def attended(self, states: Tensor) -> Tensor:
        parts = self.query_key_value(states).unflatten(2, (3, self.heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4)
        is_other = ~torch.eye(WINDOW, dtype=torch.bool, device=states.device)
        seen = functional.scaled_dot_product_attention(query, key, value, is_other).transpose(1, 2).flatten(2)
        attended: Tensor = self.attention_norm(states + self.merge(seen))
        return attended

    def forward(self, states: Tensor) -> Tensor:
        states = self.attended(states)
        output: Tensor = self.output_norm(states + self.feed_forward(states))
        return output


class BehaviourNetwork(nn.Module):
    """It takes sequences × steps × (a pose vector, then an unwrapped angle in radians)."""

    pose_mean: Tensor
    pose_spread: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.register_buffer("pose_mean", torch.zeros(POSE_SIZE))
        self.register_buffer("pose_spread", torch.ones(()))
        self.widen = nn.Linear(POSE_SIZE + 1, WIDTH)
        self.compare = nn.Linear(VISIBLE, WIDTH)  # takes a visible pose's distance from each of the others
        self.marks = nn.Parameter(torch.zeros(2, WIDTH))  # of a visible and of a masked step
        self.blocks = nn.Sequential(*(Block(shape.heads, shape.dropout) for _ in range(shape.blocks - 1)))
        self.last_block = Block(shape.heads, shape.dropout)
        output = nn.Linear(WIDTH, POSE_SIZE + 1)
        self.head = nn.Sequential(
            nn.Linear(WIDTH, WIDTH), nn.LayerNorm(WIDTH), nn.LeakyReLU(), nn.Dropout(shape.dropout), output
        )
        # Each guess begins from a blend of the visible steps, which attention learns slowly to copy.
        self.shares = nn.Linear(WIDTH, VISIBLE)
        with torch.no_grad():
            output.weight *= 0.1
            self.shares.weight *= 0.1
            self.shares.bias.zero_()[-1] = 0.7
            self.widen.weight[:, POSE_SIZE] *= POSE_SIZE**0.5  # so that the angle starts as loud as the pose

    def forward(self, sequences: Tensor) -> Tensor:
        """Behaviour vectors. The network sees 7 steps at once, so it is shown the first 7 and the last 7."""
        views = [sequences, sequences[:, WINDOW - VISIBLE :]]
        views += [mirrored(view) for view in views]
        states = [self.last_block.attended(self._states(self._tokens(view))) for view in views]
        return torch.stack(states).mean((0, 2))

    def standardise_like(self, poses: Tensor) -> None:
        self.pose_mean.copy_(poses.mean(0))
        self.pose_spread.copy_(poses.var(0, correction=0).mean().sqrt().clamp(min=LEAST_SPREAD))

    def errors(self, sequences: Tensor) -> Tensor:
        """The mean squared errors of pose and of angle at the masked steps. Their sum is the loss."""
        tokens = self._tokens(sequences)
        states = self.last_block(self._states(tokens))[:, VISIBLE:]
        return _errors(self.shares(states) @ tokens[:, :VISIBLE] + self.head(states), tokens)

    def errors_of_repeating(self, sequences: Tensor) -> Tensor:
        """The same, were the last visible step repeated."""
        tokens = self._tokens(sequences)
        return _errors(tokens[:, VISIBLE - 1 : VISIBLE], tokens)

    def _tokens(self, sequences: Tensor) -> Tensor:
        """Angles count from the last visible one, so neither the heading nor the camera's mounting shows."""
        pose, angle_rad = torch.split(sequences, POSE_SIZE, dim=2)
        turn_rad = angle_rad - angle_rad[:, VISIBLE - 1 : VISIBLE]
        return torch.cat([(pose - self.pose_mean) / self.pose_spread, turn_rad], dim=2)

    def _states(self, tokens: Tensor) -> Tensor:
        # Distances show the wave's pace, and any pause, in the same way whatever the pose.
        poses = tokens[:, :VISIBLE, :POSE_SIZE]
        visible = self.widen(functional.dropout(tokens[:, :VISIBLE], INPUT_DROPOUT, self.training))
        visible = visible + self.compare(torch.cdist(poses, poses) / DISTANCE_UNIT)
        masked = functional.pad(visible, (0, 0, 0, WINDOW - VISIBLE))
        steps = torch.arange(WINDOW, device=tokens.device)[:, None]
        phases = steps / 10_000 ** (torch.arange(0, WIDTH, 2, device=tokens.device) / WIDTH)
        places = torch.stack([phases.sin(), phases.cos()], dim=2).flatten(1)
        marks = torch.where(steps < VISIBLE, self.marks[0], self.marks[1])
        states: Tensor = self.blocks(masked + places + marks)
        return states


def mirrored(sequences: Tensor) -> Tensor:
    """As a mirror would show them: the poses are the same, and each turn goes the other way."""
    return torch.cat([sequences[..., :POSE_SIZE], -sequences[..., POSE_SIZE:]], dim=2)


def _errors(guesses: Tensor, tokens: Tensor) -> Tensor:
    squares = (guesses - tokens[:, VISIBLE:]).square()
    return torch.stack([squares[..., :POSE_SIZE].mean(), squares[..., POSE_SIZE].mean()])
