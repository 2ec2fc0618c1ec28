"""Model-written lists of the English words that bear on who or what is meant."""

MALE, FEMALE, HUMAN, THING, PLURAL = "male", "female", "human", "thing", "plural"


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def _classes(**listed: str) -> dict[str, str]:
    return {word: name for name, words in listed.items() for word in words.split()}


AGREEMENT = _classes(
    male="he him his himself",
    female="she her hers herself",
    thing="it its itself",
    plural="they them their theirs themselves",
)
RELATIVES = _words("who whom whose which that where")

TITLES = _classes(
    male="mr mister sir lord king prince duke count baron emperor pope father fr herr uncle",
    female="mrs ms miss madam madame mme frau dame lady queen princess duchess countess baroness "
    "empress sister aunt",
    human="dr doctor prof professor president senator sen governor gov mayor judge justice rev "
    "reverend captain capt general gen colonel col lieutenant lt sergeant sgt minister chancellor "
    "st saint",
)
GENERATIONS = _words("jr sr ii iii iv")
KIN = _classes(
    male="father dad son brother husband uncle nephew grandfather grandson stepfather stepson "
    "boyfriend fiancé widower",
    female="mother mom mum daughter sister wife aunt niece grandmother granddaughter stepmother "
    "stepdaughter girlfriend fiancée widow",
    human="cousin child parent spouse sibling",
)
NOUNS = KIN | _classes(
    male="man boy guy gentleman king prince duke emperor monk priest pope lord businessman "
    "spokesman chairman policeman statesman congressman waiter",
    female="woman girl lady queen princess duchess empress nun actress waitress businesswoman "
    "spokeswoman chairwoman policewoman congresswoman hostess maid bride heroine",
    human="person baby kid friend colleague partner boss chef cook nurse doctor surgeon judge "
    "pilot coach guest host guard clerk chief head captain mayor minister president secretary "
    "official deputy executive employee attorney witness victim suspect client patient student "
    "pupil poet author architect athlete critic expert agent assistant candidate heir rival "
    "teacher writer singer player lawyer officer owner founder manager director professor "
    "engineer worker driver leader actor senator governor neighbour neighbor mentor successor "
    "predecessor spokesperson ceo someone somebody anyone everyone defendant petitioner respondent",
    group="company firm business corporation group band team club party government agency "
    "committee council board court university college school bank organization organisation "
    "association institute department ministry union police army family couple staff startup",
    place="city town village country state region island area capital district county park "
    "building hotel museum church house restaurant station river",
    time="time year month week day night morning evening century decade age period today",
    plural="people men women children media",
)
AGENT_ENDINGS = ("er", "or", "ist", "ian", "ant", "ent", "man")

LEGAL_FORMS = _classes(
    inc="inc incorporated corp corporation co company",
    ltd="ltd limited",
) | {form: form for form in _words("llc llp plc gmbh ag sa as asa ab nv bv oy spa pty")}
# A name that ends in one of these commonly goes without it.
TRADES = _words(
    "group holdings industries systems technologies technology software solutions services labs "
    "laboratories motors motor airlines airways bank capital partners associates enterprises "
    "international electronics pharmaceuticals energy marine shipping logistics engineering "
    "foods networks communications consulting robotics analytics university college institute"
)

# Predicates whose subject is a person, or an organization, whatever the tagger says.
PERSON_PREDICATES = _words(
    "born died dies married marries divorced lives lived studied studies graduated retired "
    "attended educated resides resided"
)
ORGANIZATION_PREDICATES = _words("headquartered based employs acquired incorporated merged")
# Predicates whose "it" commonly stands for nothing.
IMPERSONAL = _words(
    "seems seem seemed appears appear appeared rains rain rained raining snows snow snowed snowing "
    "takes take took turns turned happens happened cold hot warm sunny windy dark late early time "
    "possible impossible important necessary clear unclear likely unlikely easy hard difficult "
    "true worth"
)
SAYING = _words("said says say announced told stated added reported claimed argued wrote noted")
