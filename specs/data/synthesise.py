"""Writes the synthetic datasets beside this file. Every run gives the same bytes."""

import csv
import datetime
import math
import pathlib
import random


def loans(rng):
    """Risk rises with debt and late payments, and falls with income and time in work."""
    yield "income", "debt", "years_employed", "late_payments", "housing", "purpose", "outcome"
    for _ in range(1500):
        income = round(rng.lognormvariate(10.6, 0.45), -2)
        debt = round(income * rng.betavariate(2, 5), -2)
        years = min(int(rng.expovariate(1 / 6)), 40)
        late = min(int(rng.expovariate(1.1)), 9)
        housing = rng.choices(["own", "rent", "family"], [5, 4, 1])[0]
        purpose = rng.choice(["car", "home", "education", "business"])
        risk = (
            -3.9
            + 7.5 * debt / income
            + 1.0 * late
            - 1.6 * math.log(income / 40000)
            - 0.12 * min(years, 10)
            + 0.6 * (housing == "rent")
            + 0.7 * (purpose == "business")
        )
        outcome = "bad" if rng.random() < 1 / (1 + math.exp(-risk)) else "good"
        known_years = years if rng.random() > 0.05 else ""
        yield int(income), int(debt), known_years, late, housing, purpose, outcome


def activity(rng):
    """Accelerometer windows in milli-g. Each subject wears the sensor at their own angle."""
    yield "subject", "mean_x", "mean_z", "swing", "crossings", "activity"
    typical = {
        "sitting": (620, 740, 25, 2),
        "standing": (120, 960, 35, 3),
        "walking": (150, 930, 330, 9),
        "running": (210, 880, 820, 15),
    }
    for subject in range(1, 25):
        tilt, vigour = rng.gauss(0, 120), rng.lognormvariate(0, 0.25)
        for name, (x, z, swing, crossings) in typical.items():
            for _ in range(12):
                yield (
                    f"s{subject:02}",
                    round(rng.gauss(x + tilt, 70)),
                    round(rng.gauss(z - tilt / 2, 60)),
                    round(swing * vigour * rng.lognormvariate(0, 0.25)),
                    max(0, round(rng.gauss(crossings, 2.2))),
                    name,
                )


def rentals(rng):
    """Daily bicycle rentals follow the weather and the week, and grow over two years."""
    yield "day", "weekend", "temperature", "rain_mm", "rentals"
    for number in range(730):
        day = datetime.date(2022, 1, 1) + datetime.timedelta(number)
        weekend = day.weekday() >= 5
        temperature = rng.gauss(12 - 10 * math.cos(2 * math.pi * (number - 15) / 365), 3.5)
        rain = rng.expovariate(1 / 5) if rng.random() < 0.35 else 0
        usual = (220 + 16 * min(temperature, 24)) * math.exp(-rain / 14) * (1.3 if weekend else 1)
        count = round(usual * (1 + number / 3650) * rng.lognormvariate(0, 0.08))
        yield day, str(weekend).lower(), round(temperature, 1), round(rain, 1), count


for rows in loans, activity, rentals:
    path = pathlib.Path(__file__).with_name(f"synthetic_{rows.__name__}.csv")
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows(random.Random(1)))
