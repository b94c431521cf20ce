"""The parts of scripts/bench: each module but `common` is one, named like its file.

A part defines `measure(runs)`, which runs in the folder of the recordings and prints its tables.
One whose rows can be chosen lists them in `ROWS`, and defines `measure(runs, rows, quick)`.
"""
