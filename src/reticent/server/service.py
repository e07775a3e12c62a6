"""What the server's faces share."""

from dataclasses import dataclass, field

from ..guard import Guard
from ..settings import Settings
from .limits import Lanes
from .metrics import Metrics
from .options import ServerOptions


@dataclass(repr=False)
class Service:
    guard: Guard
    settings: Settings
    options: ServerOptions
    lanes: Lanes = field(default_factory=Lanes)
    metrics: Metrics = field(default_factory=Metrics)
    lessons: int = 0  # times that the page has taught the policy; what was decided before is then decided anew
