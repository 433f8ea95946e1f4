# SPDX-License-Identifier: GPL-3.0-or-later
"""The experiments of Inan, Erdogan and Cruces and of Caiafa, redrawn with this module."""
