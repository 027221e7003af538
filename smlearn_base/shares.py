"""How sure a share is."""

Z_95 = 1.959963984540054


def wilson_interval(hits: int, n: int) -> tuple[float, float]:
    """The 95% interval of a share. Unlike the normal one it keeps a width at 0 and 1, where small counts often lie."""
    if not n:
        return 0.0, 1.0
    centre = (hits + Z_95**2 / 2) / (n + Z_95**2)
    reach = Z_95 * (hits * (n - hits) / n + Z_95**2 / 4) ** 0.5 / (n + Z_95**2)
    return (centre - reach if hits else 0.0), (centre + reach if hits < n else 1.0)
