"""The public enums of a session."""

from enum import Enum


class SessionState(Enum):
    """Whether this machine is in a match. Playing alone is `CONNECTED`."""

    OFFLINE = 0
    CONNECTING = 1
    CONNECTED = 2


class Prediction(Enum):
    """For `settings(prediction=...)`: whether clients guess and roll back, or wait."""

    ROLLBACK = 0
    DELAY = 1


class DisconnectReason(Enum):
    """Why this machine is no longer in a match."""

    LEFT = 0  # It called `leave`, or started or joined another match.
    TIMED_OUT = 1  # The server went silent, or never answered.
    REFUSED = 2  # The match is of another build, or full, or closed.
    SERVER_LEFT = 3
    FAILED = 4  # No network, a port in use, a bad address or an unknown room.
    ENDED = 5
    KICKED = 6
