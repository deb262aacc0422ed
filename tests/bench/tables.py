import pandas as pd


def print_table(title, rows, *notes):
    """Print the rows, and return them as a table."""
    table = pd.DataFrame(rows)
    print(f"\n{title}\n{table.to_string(index=False, na_rep='', float_format='{:.3g}'.format)}", *notes, sep="\n")
    return table
