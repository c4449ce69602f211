"""Chapter 20's forms. The scripts in this folder run them, on the site and in a notebook alike."""

from ._sheet import Worksheet
