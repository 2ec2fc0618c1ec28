"""Short texts composed from model-written phrases, and model-labelled.

GUM has few texts as plain as "Roth founded Alto. It is based in Oslo.", and no pronoun that is
labelled as unclear. Here an unclear pronoun gets each of its readings at random.
"""

import random
from collections.abc import Mapping

# Each opening is followed by the slots that the next pronoun may stand for. "x" is no name.
# A and B are people of the pronoun's gender, C is of the other; O and P are firms, L and M towns.
_ABOUT_PEOPLE = """
{A} was born in {L}. > A
{A} is a {job} from {L}. > A
{A} founded {O} in 1998. > A
{A} works for {O}, a company in {L}. > A
{A} has been the director of {O} since 2011. > A
{O} was founded by {A}. > A
{O} hired {A} in 2015. > A
The director of {O} is {A}. > A
{O} is based in {L}. Its founder is {A}. > A
{A} married {C} in 2004. > A
{C} married {A} in 2004. > A
{C} met {A} in {L}. > A
{A} and {C} founded {O}. > A
{C} lives in {L}. {His_C} {kin}, {A}, is a {job}. > A
{B} lives in {M}. {A} was born in {L}. > A
{B} is a {job}. {He} works for {O}. {A} was born in {L}. > A
{A} was born in {L}. {C} was born in {M}. > A
{A} and {B} founded {O}. > AB
{O} was founded by {A} and {B}. > AB
{A} met {B} in {L}. > AAB
{A} has a {kin}, {B}. > AB
{C} was born in {L}. > x
{C} was born in {L}. {His_C} {kin} was a {job}. > x
{A} was born in {L}. {His} {kin} was a {job}. > xxxA
{A} lives in {L}. A {job} came to the door. > x
{A}'s {kin} is a {job}. > x
{A} hired a {job}. > xA
"""
_ABOUT_THINGS = """
{A} founded {O}. > O
{A} founded {O} in 1998. > O
{A} works for {O}. > O
{A} is the director of {O}. > O
{A} was born in {L}. {He} joined {O} in 2010. > O
{A} lives in {L}. {He} runs {O}. > O
{O} was founded by {A}. > O
{O} was founded in {L} in 1987. > O
{O} is a software company. > O
{O} is a maker of boats in {L}. > O
{O} makes furniture. > O
{P} is based in {L}. {O} was founded in 2003. > O
{O} and {P} signed a deal. > OP
{O} bought {P} in 2019. > OP
{A} worked for {O} and {P}. > OP
{A} founded {O} and {P}. > OP
{O} is a subsidiary of {P}. > O
{O} hired {A}. {He} lives in {L}. > O
{O} opened a {thing} in {L}. > xxO
{A} works for {O}. The {thing} is new. > x
{A} moved to {L}. {He} bought a {thing}. > x
{A} left {O} and started a company. > x
The {thing} is near {L}. > x
"""
_ABOUT_TOWNS = """
{L} is a city in Europe. > L
{L} lies on a river. > L
{L} is the capital of the region. > L
{L} has a {thing}. > xL
"""
_ABOUT_GROUPS = """
{O} makes furniture. > O
{O} is a software company. > O
{A} works for {O}. > O
{A} and {C} founded {O}. > x
{O} and {P} signed a deal. > x
{O} has two {thing}s. > x
"""
_SEQUELS = {
    _ABOUT_GROUPS: "They are based in {M}.|They have offices in {M}.|Their office is in {M}.",
    _ABOUT_PEOPLE: "{He} lives in {M}.|{He} studied in {M}.|{He} works for {P}.|{He} died in 2020."
    "|In 2012, {he} moved to {M}.|{His} office is in {M}.|{He} was born in 1961.|{P} hired {him}.",
    _ABOUT_THINGS: "It is based in {M}.|It is headquartered in {M}.|It employs 200 people."
    "|Its headquarters are in {M}.|It was founded in 1990.|It has offices in {M}."
    "|It is located in {M}.|In 2012, it moved to {M}.|It is owned by {C}.",
    _ABOUT_TOWNS: "It has 90,000 inhabitants.|It was founded in 1191.|Its mayor is {C}.",
}
_IMPERSONAL = (
    "It rained all day.|It is hard to find work in {M}.|It seems that {C} left.|It was cold in {M}."
)
_FILLERS = {
    "job": "nurse teacher lawyer chemist painter journalist plumber banker",
    "thing": "hotel factory shop museum bakery clinic warehouse",
    "surname": "Keller Okafor Novak Tanaka Moreau Silva Jensen Walsh Haddad Petrov Brandt Rossi",
    "firm": "Norvik Siemens Brightwell Kestrel Nokia Veltra Lumen Orbis Airbus Tessel",
    "ending": "   Ltd Systems Group",
    "town": "Lyon Porto Graz Leeds Turin Denver Osaka Bergen Madrid Toronto",
}
_FORMS = {
    "male": ("he", "him", "his", "brother father son uncle"),
    "female": ("she", "her", "her", "sister mother daughter aunt"),
}


def composed(first_names: Mapping[str, str], each: int = 24) -> list[tuple[str, int, str | None]]:
    """Returns texts, with where the last sentence starts and the name that its pronoun means."""
    rng = random.Random(0)
    listed = {gender: [n for n, g in first_names.items() if g == gender] for gender in _FORMS}
    found = []
    for openings, sequels in _SEQUELS.items():
        for line in openings.strip().splitlines() * each:
            opening, readings = line.split(" > ")
            sequel = rng.choice(sequels.split("|"))
            if openings in (_ABOUT_THINGS, _ABOUT_TOWNS) and rng.random() < 0.15:
                sequel, readings = rng.choice(_IMPERSONAL.split("|")), "x"
            slots = _slots(rng, listed)
            start = opening.format_map(slots) + " "
            meant = slots.get(rng.choice(readings))
            found.append((start + sequel.format_map(slots), len(start), meant))
    return found


def _slots(rng: random.Random, listed: Mapping[str, list[str]]) -> dict[str, str]:
    drawn = {name: rng.sample(words.split(" "), 3) for name, words in _FILLERS.items()}
    gender, other = rng.sample(list(_FORMS), 2)
    he, him, his, kin = _FORMS[gender]
    firsts = [rng.choice(listed[each]).title() for each in (gender, gender, other)]
    # Some people have a first name that is not in the table, and some go by their surname.
    firsts[0] = rng.choice([firsts[0]] * 4 + ["Oyelaran", ""])
    people = [" ".join(pair).strip() for pair in zip(firsts, drawn["surname"], strict=True)]
    firms = [" ".join(pair).strip() for pair in zip(drawn["firm"], drawn["ending"], strict=True)]
    return (
        dict(zip("ABCOPLM", people + firms[:2] + drawn["town"][:2], strict=True))
        | {"job": drawn["job"][0], "thing": drawn["thing"][0], "kin": rng.choice(kin.split())}
        | {"he": he, "He": he.title(), "him": him, "His": his.title()}
        | {"His_C": _FORMS[other][2].title()}
    )
