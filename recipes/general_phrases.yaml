# Model-written phrases from which recipes/general_data.py composes fully labelled sentences.
#
#   [a|b]            one of these
#   {org}            a name of that kind, unrelated to the sentence's subject
#   {org >label}     subject -label-> name; <label is the reverse, =label is both
#   {org* ...}       one name, or now and then a list of them
#   ~label           this relation is left unlabelled in the sentence
#   @he, @his        a pronoun for the subject
#   verb/verbed      the plain and the past form. Such a phrase is also negated and made a plan.

person:
  predicates:
    - "was born [in|at|near] {place >place_of_birth} ~place_of_residence ~nationality"
    - "was born on {day >date_of_birth}[| in {place >place_of_birth}] ~place_of_residence ~nationality"
    - "was born in {place >place_of_birth} in {year >date_of_birth} ~place_of_residence ~nationality"
    - "[is|was] a native of {place >place_of_birth} ~place_of_residence ~nationality"
    - "[died|passed away|was killed] [on {day >date_of_death}|in {year >date_of_death}][| in {place} ~place_of_residence]"
    - "[lives|resides|now lives|has lived|is living|grew up|was raised|has a home] in {place >place_of_residence} ~place_of_birth"
    - "[live/lived in|settle/settled in|move/moved to|retire/retired to|emigrate/emigrated to] {place >place_of_residence}[||| in {year}]"
    - "moved from {place >place_of_residence} to {place >place_of_residence} ~place_of_birth"
    - "[is|was] a {nationality >nationality} {job}"
    - "[is a citizen of|holds citizenship of] {country >nationality} ~place_of_residence"
    - "[works|is working|has worked|is a {job}|works as a {job}|was a {job}] [for|at|with] {org* >employee_or_member_of}"
    - "[work/worked for|work/worked at|join/joined|serve/served on the board of|take/took a job at] {org* >employee_or_member_of}[||| in {year}]"
    - "[was hired by|is employed by|is a member of|resigned from|retired from] {org >employee_or_member_of}"
    - "[teach/taught|lecture/lectured|become/became a professor] at {school >employee_or_member_of}"
    - "[study/studied at|study/studied {subject} at|graduate/graduated from|attend/attended|earn/earned a degree from] {school* >educated_at}[||| in {year}]"
    - "[holds a doctorate from|is a student at|was educated at|received @his degree in {subject} from] {school >educated_at}"
    - "[found/founded|co-found/co-founded|establish/established|start/started|set up/set up|launch/launched] {company* <founded_by}[|| in {year} ~date_founded] ~employee_or_member_of ~ceo"
    - "[is|was] [the founder|a co-founder|one of the founders] of {company <founded_by} ~employee_or_member_of ~ceo"
    - "[is|was|was named|was appointed|has been|serves as] [CEO|the CEO|chief executive|the chief executive|chief executive officer] of {company <ceo >employee_or_member_of}"
    - "[become/became|take/took over as] [CEO|chief executive] of {company <ceo >employee_or_member_of}[|| in {year}]"
    - "[is|was] [the finance director|a vice president|chief technology officer|head of sales|the treasurer] [of|at] {company >employee_or_member_of}"
    - "[marry/married|wed/wed] {person =spouse}[| in {year}| on {day}| in {place}]"
    - "[is married to|was married to|is the wife of|is the husband of|is the widow of|travelled with @his wife|arrived with @his husband,] {person =spouse}"
    - "[is|was] the [son|daughter|eldest son|youngest daughter|only child] of {person >child_of}"
    - "[is|was] the [father|mother] of {person* <child_of}"
    - "[has a son,|had a daughter,|thanked @his daughter|is survived by @his son] {person <child_of}"
    - "[join/joined|represent/represented|stand/stood for parliament for] the {party >political_affiliation} ~employee_or_member_of"
    - "[is a member of|leads|was a candidate of|belongs to] the {party >political_affiliation} ~employee_or_member_of"
    - "[play/played|sign/signed|write/wrote|coach/coached|report/reported] for {org >employee_or_member_of}"
    - "[heads|chairs|manages a team at|plays for|edits the newsletter of] {org >employee_or_member_of} ~ceo"
    - "[win/won a seat|run/ran for mayor|enter/entered parliament] for the {party >political_affiliation} ~employee_or_member_of"
    - "[welcomed us to|was found at|gave the interview at] @his [home|flat|house] in {place >place_of_residence}"
    - "was born to {person >child_of} and {person >child_of} ~spouse"
    - "[was raised by|came with|paid tribute to] @his [mother|father][|,] {person >child_of}"

    - "[visit/visited|tour/toured|travel/travelled to|arrive/arrived in|stop/stopped in|drive/drove through|go/went to|land/landed in|holiday/holidayed in] {place*}[|| in {date}| on {day}| last week]"
    - "[sail/sailed|drive/drove|cycle/cycled|fly/flew|take/took a train|march/marched|walk/walked] from {place} to {place}[|| in {date}| on {day}]"
    - "[speak/spoke|perform/performed|race/raced|give/gave a speech|win/won a medal|attend/attended a conference|hold/held talks|testify/testified] in {place}[| in {date}| on {day}]"
    - "[was arrested|was injured|was seen|was photographed|was honoured|was questioned|was robbed|was stranded] in {place}[| in {date}| on {day}]"
    - "[describe/described|paint/painted|write/wrote about|praise/praised|study/studied the history of|make/made a film about|map/mapped|invade/invaded] {place}[|| in {year}]"
    - "[loves|dislikes|dreams of|often talks about|has never been to|knows little about|is an expert on|is popular in] {place}"
    - "[was not born in|has never lived in|does not live in|is not from|no more than passed through] {place}"
    - "[meet/met|call/called|thank/thanked|defeat/defeated|succeed/succeeded|replace/replaced|hire/hired|sue/sued|question/questioned|accuse/accused|interview/interviewed|introduce/introduced] {person*}[|| in {date}| on {day}| in {place}]"
    - "[speak/spoke to|argue/argued with|dine/dined with|work/worked with|study/studied under|write/wrote to|lose/lost to|play/played against|vote/voted for|dance/danced with|sing/sang with] {person*}[|| in {year}]"
    - "[publish/published|edit/edited|review/reviewed|write/wrote|read/read|direct/directed] [a book about|a study of|an obituary of|a portrait of|a play about|the letters of] {person}[| in {year}]"
    - "[is|was] [a friend|a colleague|the brother|the sister|a cousin|a rival|an admirer|a pupil|the lawyer|a neighbour|the uncle|the niece|the biographer] of {person}"
    - "[is not married to|is not related to|is not the son of|is not the mother of|was engaged to|is dating|attended the wedding of|attended the funeral of] {person}"
    - "[thanked|visited|phoned|lives with] @his [brother|sister|friend|coach|aunt|assistant|colleague] {person}"
    - "[sue/sued|praise/praised|attack/attacked|blame/blamed|investigate/investigated|contact/contacted|boycott/boycotted|mention/mentioned|visit/visited|criticize/criticized|email/emailed] {org*}[|| in {date}| on {day}]"
    - "[complain/complained to|buy/bought shares in|borrow/borrowed money from|write/wrote a report on|speak/spoke to|apply/applied to|order/ordered a laptop from|protest/protested against|turn/turned down an offer from|testify/testified against] {org}"
    - "[drive/drove past|wait/waited outside|park/parked near|photograph/photographed|stand/stood in front of|run/ran by] the {org} [building|factory|store|headquarters|stand|warehouse]"
    - "[is a customer of|is a critic of|is a fan of|has no ties to|does not work for|has never been employed by|is not the CEO of|is not a member of|was fined by|was quoted by|was rejected by] {org}"
    - "[told|said to|explained to] {org} that [prices would rise|the talks had failed|nothing had been decided]"
    - "[give/gave a talk at|visit/visited|donate/donated books to|apply/applied to|play/played a concert at|sue/sued] {school}[|| in {year}]"
    - "[oppose/opposed|denounce/denounced|mock/mocked|defeat/defeated|campaign/campaigned against|warn/warned|write/wrote a history of|negotiate/negotiated with|condemn/condemned] the {party}"
    - "[is an opponent of|does not belong to|is not a member of|was attacked by|reports on] the {party}"
    - "[speaks|teaches|is learning|translates from] {nationality}"
    - "[cooks|collects|studies|imports|admires|writes about] {nationality} [food|art|music|wine|history|cars]"
    - "[met|hired|beat|was treated by|wrote to] a {nationality} {job}"
    - "[retire/retired|resign/resigned|win/won the prize|release/released an album|return/returned|fall/fell ill|graduate/graduated|testify/testified|publish/published a novel|marry/married] [in {date}|on {day}]"
    - "[was elected|was promoted|was arrested|was knighted|was wounded|nearly died|was released] [in {date}|on {day}]"
    - "[would not comment|could not be reached|said that sales were strong|agreed|denied the report|welcomed the decision|apologised|spoke first]"
  appositives:
    - "a {nationality >nationality} {job}"
    - "a {job} [at|with|for] {org >employee_or_member_of}"
    - "[the CEO|chief executive|the chief executive] of {company <ceo >employee_or_member_of}"
    - "[the founder|co-founder] of {company <founded_by} ~employee_or_member_of ~ceo"
    - "[founder|co-founder] and [CEO|chief executive] of {company <founded_by <ceo >employee_or_member_of}"
    - "[born|who was born] in {year >date_of_birth}"
    - "[the son|a daughter|son] of {person >child_of}"
    - "the [wife|husband] of {person =spouse}"
    - "a graduate of {school >educated_at}"
    - "a resident of {place >place_of_residence}"
    - "[a friend|an adviser|a critic|the brother|a guest] of {person}"
    - "[a critic|a customer|a longtime opponent] of {org}"
    - "[a visitor to|an authority on|on a trip to] {place}"
  titles:
    - "{company <ceo >employee_or_member_of}[|'s] [CEO|chief executive|Chief Executive|chief executive officer]"
    - "{org >employee_or_member_of} [spokesman|spokeswoman|analyst|engineer|director|economist]"
    - "{company <founded_by} [founder|co-founder] ~employee_or_member_of ~ceo"
    - "[|the ]{nationality >nationality} {job}"
    - "{person <child_of}'s [father|mother]"
    - "{person >child_of}'s [son|daughter]"
    - "{person =spouse}'s [wife|husband]"
    - "{person}'s [friend|sister|brother|lawyer|coach|successor]"
    - "{party >political_affiliation} [leader|senator|MP|candidate] ~employee_or_member_of"
    - "{org} [critic|customer|shareholder]"
  brackets:
    - "({day >date_of_birth} [–|-] {day >date_of_death})"
    - "({year >date_of_birth}[–|-]{year >date_of_death})"
    - "(born {day >date_of_birth})"

company:
  predicates:
    - "[is headquartered|is based|has @his headquarters|has @his head office|is located] in {place >headquarters}"
    - "[move/moved|relocate/relocated] @his headquarters to {place >headquarters}"
    - "was [founded|established|set up|formed|incorporated|created] [in {year >date_founded}|on {day >date_founded}|in {date >date_founded}]"
    - "was [founded|started|co-founded|established] by {person* >founded_by}[| in {year >date_founded}] ~employee_or_member_of ~ceo"
    - "[is|became|operates as] a [subsidiary|wholly owned subsidiary|division|unit] of {company >subsidiary_of}"
    - "[is owned by|is part of|was acquired by|belongs to|is controlled by] {company >subsidiary_of}"
    - "[owns|controls|is the parent company of|is the owner of|wholly owns] {company* <subsidiary_of}"
    - "[acquire/acquired|buy/bought|take/took over] {company <subsidiary_of}[| in {year}]"
    - "[name/named|appoint/appointed] {person >ceo <employee_or_member_of} [as |][CEO|chief executive]"
    - "[hire/hired|employ/employed|recruit/recruited] {person* <employee_or_member_of}[|| as a {job}]"
    - "[promote/promoted|elevate/elevated] {person >ceo <employee_or_member_of} to [CEO|chief executive]"
    - "was [set up|founded|launched] in {year >date_founded} by [|two friends, |the engineers ]{person >founded_by} and {person >founded_by} ~employee_or_member_of ~ceo"
    - "[said that @his|expects @his|expanded @his] [subsidiary|unit|division] {company <subsidiary_of}[| to grow]"

    - "[sue/sued|beat/beat|accuse/accused|pay/paid|supply/supplied|overtake/overtook|thank/thanked|undercut/undercut|fine/fined|sponsor/sponsored] {org*}[|| in {date}| on {day}]"
    - "[sign/signed a contract with|partner/partnered with|settle/settled with|compete/competed against|lose/lost customers to|buy/bought parts from|license/licensed software to|hold/held talks with|borrow/borrowed from] {org}[|| in {date}]"
    - "[is a rival of|is a supplier to|is a customer of|is larger than|works closely with|is in competition with|is not owned by|does not own|is independent of|is often confused with|shares a building with] {company*}"
    - "[sell/sold phones|open/opened a shop|cut/cut jobs|hold/held a fair|win/won a contract|launch/launched a service|close/closed a plant|raise/raised prices|test/tested a drone] in {place*}[|| in {date}| on {day}]"
    - "[exports to|flies to|ships to|has customers in|is banned in|is expanding into|pulled out of|is not based in|has no office in] {place*}"
    - "[report/reported a loss|go/went public|close/closed|recall/recalled a product|pay/paid a dividend|change/changed @his logo|file/filed for bankruptcy|publish/published results] [in {date}|on {day}]"
    - "[sue/sued|honour/honoured|thank/thanked|invite/invited|refund/refunded|apologise/apologised to|interview/interviewed|ban/banned|quote/quoted] {person}[|| in {date}]"
    - "was [praised|sued|criticised|visited|investigated|reviewed|not founded] by {person}[|| in {year}]"
    - "[would not comment|denied the claim|expects growth to slow|said that demand was weak|did not reply]"
  appositives:
    - "a [subsidiary|unit|division] of {company >subsidiary_of}"
    - "the [parent|owner] of {company <subsidiary_of}"
    - "[based|headquartered] in {place >headquarters}"
    - "founded in {year >date_founded}"
    - "a [rival|supplier|client|partner] of {company}"
    - "a favourite of {person}"
    - "[the|a] {place >headquarters}-based [retailer|maker of tools|lender|publisher]"
  titles:
    - "{place >headquarters}-based"
    - "{company >subsidiary_of} [subsidiary|unit]"
    - "{company} [rival|supplier|partner]"

# Sentences that state none of the relations.
unrelated:
  - "{company} [shares|stock|bonds] [rose|dropped|slid|rallied|closed lower] in {place} [trading |][on {day}|in {date}|this morning]"
  - "[Profits|Sales|Orders|Complaints] at {company} [doubled|slumped|were flat] in {place} in {date}"
  - "[The price|The value|A stake] of {company} [climbed|sank|was debated] [on {day}|in {date}]"
  - "A [storm|strike|fire|flood] in {place} [delayed|hit|hurt] {company*} [in {date}|on {day}]"
  - "{person} and {person} [met|played|spoke|appeared|were arrested|debated] in {place} [in {date}|on {day}]"
  - "{company} and {company} [agreed a price|are rivals|bid for the contract|were fined] in {place}"
  - "The [guests|speakers|winners|witnesses] were {person}, {person} and {person}"
  - "[Trains|Buses|Ferries|Flights] run from {place} to {place*}"
  - "{place} [borders|is north of|trades with|is larger than|beat] {place}"
  - "[A statue of|A film about|An exhibition on] {person} opened in {place} [in {date}|on {day}]"
  - "Please send the {company} [contract|invoice|figures] to {person} by {day}"
  - "[I|We|They] [saw|met|rang|asked] {person} [in {place}|on {day}|about {company}]"
  - "[I|We|They] [stayed|ate|changed trains|spent a weekend] in {place}[| in {date}]"
  - "[I|We] [bought it from|would not recommend|love|ordered from|called] {company}"
  - "[Did|Will|Should] {person} [join {org}|marry {person}|move to {place}|study at {school}]?"

openers:
  - "In {year}, ~date_founded ~date_of_birth ~date_of_death"
  - "According to {org},"
  - "According to {person},"
  - "{person} [said|wrote|confirmed|noted] that"
  - "[Later,|Meanwhile,|However,|Last year,|By then,|Eventually]"

# Said of a phrase with a plain form, these make it no fact.
denials:
  - "[did not|didn't|refused to|declined to|failed to|would not|will not|chose not to] PLAIN"
  - "never PAST"
  - "[has never|had never|has not] PAST"
  - "[hopes to|wants to|might|may|could|plans to|tried in vain to|was urged to] PLAIN"
  - "[denied that @he|dismissed claims that @he] PAST"

denials_of_being:
  - "[IS not|was never|denied that @he IS|denies that @he IS]"

joints:
  - "[ and | and | and |, but |, and later |, although @he |, but @he | before @he | and said that @he ]"

words:
  job: [writer, chemist, lawyer, painter, nurse, designer, politician, historian, banker, pilot,
    journalist, teacher, composer, surgeon, programmer, footballer, diplomat, manager, physicist]
  subject: [law, physics, medicine, history, economics, music, architecture, biology]
