# SPDX-License-Identifier: GPL-3.0-or-later
"""Blind separation of co-channel transmitters by bounded component analysis."""

from .bca_python import *  # noqa: F401,F403
from .offline import Capture, Selection, Separation, load, select, separate  # noqa: F401
from .receiving import Symbols, receive  # noqa: F401
