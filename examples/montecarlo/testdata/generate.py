#!/usr/bin/env python3
"""Writes answers.json: the mean and deviation of some calls' discounted payoffs, by SciPy's integration.

So they owe nothing to Black and Scholes's formula, or to any random draw.
"""
import json
import math
import pathlib

from scipy import stats


def answer(spot: float, rate: float, volatility: float, years: float, strikes: list[float]) -> dict:
    final = stats.lognorm(volatility * math.sqrt(years), scale=spot * math.exp((rate - volatility**2 / 2) * years))

    def moment(strike: float, power: int) -> float:
        return final.expect(lambda s: (math.exp(-rate * years) * (s - strike)) ** power, lb=strike)

    prices = [moment(k, 1) for k in strikes]
    deviations = [math.sqrt(moment(k, 2) - price**2) for k, price in zip(strikes, prices)]
    return {"market": [spot, rate, volatility, years], "strikes": strikes, "prices": prices, "deviations": deviations}


answers = [answer(100, 0.05, 0.2, 1, [80, 100, 120]), answer(42, 0.1, 0.45, 2.5, [30, 65])]
pathlib.Path(__file__).with_name("answers.json").write_text("[\n" + ",\n".join(map(json.dumps, answers)) + "\n]\n")
