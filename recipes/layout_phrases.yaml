# Model-written parts of the pages that layouts.py composes.
# `#` is a digit and `%` one above zero. `{name}` is another list here, or a word of Faker's.
locales: [en_US, en_US, en_GB, en_GB, en_AU, en_CA, en_IE, en_IN, en_NZ, cs_CZ, da_DK, de_AT,
          de_CH, de_DE, es_AR, es_CL, es_CO, es_ES, es_MX, fi_FI, fr_CH, fr_FR, hr_HR, hu_HU, id_ID,
          it_IT, nl_BE, nl_NL, no_NO, pl_PL, pt_BR, pt_PT, ro_RO, sk_SK, sl_SI, sv_SE]

# An entry's fields are `all`, or split into `first` and `rest`, and are set in a line, or between
# <br>s, or each in an element. One field may come `early`, before the name.
entry:
  - '<li>{name}, {all_line}. {prose}</li>'
  - '<li>{name} - {all_line}</li>'
  - '<li>{name} ({all_line}) {prose}</li>'
  - '<li>{name}: {prose}. {all_line}.</li>'
  - '<li>{name}<br>{all_br}</li>'
  - '<li>{name}<ul>{all_li}</ul></li>'
  - '<li><p>{early}</p><p>{name}</p>{all_p}</li>'
  - '<li>{early} - {name}, {all_line}</li>'
  - '<div><h3>{name}</h3>{all_p}<p>{prose}</p></div>'
  - '<div><div>{name}</div><div>{first_p}</div><div>{rest_p}</div></div>'
  - '<div><div><h3>{name}</h3>{first_p}</div><p>{prose}</p><ul>{rest_li}</ul></div>'
  - '<div><div>{early}</div><div><h3>{name}</h3>{first_p}</div><div>{rest_line}</div></div>'
  - '<div><p>{early}</p><h3>{name}</h3><p>{all_br}</p></div>'
  - '<div>{all_p}<p>{name}</p></div>'
  - '<div>{name}<br>{all_br}</div>'
  - '<p>{name}<br>{all_br}</p>'
  - '<p>{name}<br>{prose}<br>{all_line}</p>'
  - '<table><tr><td>Name<td>{name}{all_rows}</table>'
  - '<h3>{name}</h3>{all_p}'
  - '<h3>{name}</h3><p>{prose}</p><p>{all_line}</p>'
  - '<h3>{name}</h3><p>{all_br}</p><p>{prose}</p>'
  - '<h3>{name}</h3><p>{prose}</p><ul>{all_li}</ul>'
  - '<h3>{name}</h3><table>{all_rows}</table>'
  - '<h3>{name}</h3><h4>{subheading}</h4>{first_p}<h4>{subheading}</h4><p>{prose}</p>{rest_p}'
  - '<h3>{name}</h3><p>{first_br}</p><p>{prose}</p><p>{rest_br}</p>'
  - '<dt>{name}</dt>{all_dd}'
  - '<dt>{name}</dt><dd>{prose}</dd><dd>{all_line}</dd>'
  - '<p>{name}</p>{all_p}'
  - '<p>{name}</p><p>{prose}</p><p>{all_br}</p>'
  - '<p>{name}, {all_line}. {prose}</p>'
  - '<p>{prose}. {lead} {name} ({all_line}).</p>'
  - '<p>{name} is at {all_line}. {prose}.</p>'
  - '{name}<br>{all_br}<br>'
  - '{name}<br>{prose}<br>{all_br}<br><br>'
  - '<p>{early}, {name}, {all_line}</p>'
  - '{all_line} - {name}<br>'
  - '{lead} {name} ({all_line}). '
  - '{name}, {all_line}; '
separator: [', ', ', ', '. ', '; ', ' | ', ' · ', ' - ', ' – ', ' • ', ' / ']
labels:
  address: ['', '', 'Address: ', 'Where: ', 'A: ', '📍 ', 'at ', 'Find it at ', 'Located at ']
  phone: ['', 'Phone: ', 'Tel. ', 'Tel ', 'T ', 'Ph ', '☎ ', '📞 ', 'call ']
  email: ['', 'Email: ', 'e-mail ', 'E: ', '✉ ']
  hours: ['', 'Open ', 'open ', 'Hours: ', 'Open: ', '🕒 ']
  price: ['', 'From ', 'Price: ', 'Mains ', 'Rooms from ']
lead: [Try, We liked, 'For a treat, book', Nearby is, The locals prefer, Do not miss]
stray: [Questions about this page go to, For anything else try, Membership is, 'Our office:']
heading: ['{city}', 'Where to stay in {city}', Restaurants, Budget, 'The %# best cafés', Shops,
          '{city} and around', Places to eat, 'Guide 20##', Day %, Our branches]
subheading: [Contact, Details, Find us, The rooms, Good to know]
aside: ['%.# (%## reviews)', '% stars', '%# rooms', '%.# km from the centre', 'Free Wi-Fi',
        'Since 19##', 'Book now', 'View on map', '% min walk', 'Italian, Pizza', 'Seafood',
        'Owner: {name}', 'Manager {name}', '{name}', 'Sleeps %', 'Rating %/10', 'Pets welcome',
        'Check-in 1#:00', 'Check-out by 10am', 'Bus %#, Tram %', 'Metro: {last_name}', 'Bar & Grill',
        'Licence no. %#####', 'Fax {phone_number}', '{url}', '{domain_name}', 'Visit Website',
        '%## m²', 'Updated %# March 20##', '%## Seats', 'Pool, Spa, Gym', 'Boutique Hotel',
        'No. % of %## in {city}', 'Near {last_name} Station', '{date}', 'Top %# Pick', 'Ref A-%##',
        'By {name}, {day} %# June', '%# Things to Do in {city}', '%# Hours in {city}', 'Page % of %#',
        'Proprietor: {name}', 'Home cooking, near the Town Hall', '%,### views', 'Take the train to
        {last_name} Street', '{company}', 'Copyright 20## {company}', 'Last changed {date}',
        Home, News, Gallery, Our Story, Events, Links, '{last_name}, {city}', '2#:00']

town: ['{city}', '{postcode} {city}', '{postcode} {city}', '{city} {postcode}', "{city}\n{postcode}",
       "{postcode} {city}\n{country_name}", "{city}\n{country_name}", '{last_name}, {city} {postcode}',
       '{city} {state} {postcode}', '{city}, {state} {postcode}', '{city}, {state}', '{city}, Co. {last_name}']
state: [CA, NY, TX, MA, NSW, QLD, WA, BC, QC, Oregon, Devon, Kent, Bavaria, Gauteng, Kerala]
country_name: [Norway, France, Germany, Spain, Italy, United Kingdom, UK, USA, Canada, Australia,
               Japan, Portugal, Ireland, India, South Africa, Mexico, Sweden, The Netherlands, Kenya]
address: ["%# {street}\n{town}", "% {street}\n{town}", '%## {street}', '%# {street}', '% {street}',
          "{street}\n{town}", "{unit}, %# {street}\n{town}", "{building}, {street}\n{town}",
          "%## {street}, {unit}\n{town}", "{foreign_street} %#\n{town}", '{foreign_street} %',
          "%#, {foreign_street}\n{town}", '{foreign_street}, %##', '%# {foreign_street}',
          "%-%#-% {ward}\n{ward}-ku, {ward} %##-####", '%##-% {ward}-cho, {ward}-ku',
          '%#/% Soi {ward} %#, {ward}', "PO Box %###\n{town}", "Km %#, {foreign_street}\n{town}"]
street: ['{street_word} {street_kind}', '{last_name} {street_kind}', '{street_word} {last_name} {street_kind}']
street_word: [High, Church, Mill, Station, Harbour, Market, Castle, Bridge, North, Old, King, Queen,
              Park, Ocean, Lake, River, Main, Victoria, Cliff, Beach, Garden, West, Orchard, Abbey]
street_kind: [Street, Street, Road, Road, Lane, Avenue, St, Rd, Ave, Square, Quay, Gardens, Mews, View,
              Esplanade, Green, Yard, Way, Drive, Promenade, Bank, Gate, Circle, Trail, Marg, Rise, Walk]
foreign_street: ['Via {last_name}', 'Rua da {last_name}', 'Calle {last_name}', 'Av. {name}', 'C/ {last_name}',
                 'Carrer de {last_name}', 'rue du {last_name}', 'place de la {last_name}', 'ul. {last_name}',
                 'Jl. {last_name}', 'Jalan {last_name}', '{last_name} Cd.', '{last_name} Sokak',
                 '{last_name}straße', '{last_name}str.', '{last_name}gata', '{last_name}vej',
                 '{last_name}kade', '{last_name}dijk', 'pl. {last_name}', 'al. {last_name}', '{last_name}katu', '{last_name} utca', 'Praça {name}',
                 'Piazza San {first_name}', 'Paseo de {last_name}', 'Am {last_name}', '{last_name}',
                 'Largo do {last_name}', 'Odos {last_name}', '{last_name} Allee', 'Route de {city}']
unit: [Unit %, Suite %##, Shop %#, Level %, 2nd Floor, '%F', Flat %#, Plot %#, Block %]
building: ['{last_name} House', 'The {street_word} Centre', '{street_word} Farm', '{last_name} Mall']
ward: [Asakusa, Gion, Minato, Shibuya, Chuo, Namba, Sukhumvit, Silom, Jongno, Kita, Ueno, Hakata,
       Tokyo, Osaka, Bangkok, Nagoya, Sakae, Thonglor, Ebisu, Naka]

hours: ['{days} {times}', '{days} {times}', '{times}', '{times} daily', '{days}: {times}',
        '{days} {times}, {days} {times}', '{days} {times}; {days} {times}', '{days}, {times}',
        '{times}, closed {day}', '{times} every day', '{times} {days}', '{days} {times} and {times}', '24 hours',
        "{days} {times}\n{days} {times}", '{days} {times}, {day} closed', '{times} (closed {day})']
days: [Mon-Fri, Mon–Sat, Tue–Sun, Daily, daily, Monday to Friday, Tuesday – Saturday, Weekdays,
       Weekends, Sat & Sun, Mo-Fr, Every day, Wed - Sun, '{day}', Thu–Mon, Mon to Sat]
day: [Mon, Sun, Sat, Sunday, Mondays, Tuesdays, Saturday, Wed]
times: ['%am-%pm', '%am – %pm', '0%:00–1#:00', '1#:30-2#:00', '% a.m. to % p.m.', '%.30am–%pm',
        '1#–1#', 'noon-%pm', '0%.00-1#.00', '1#h00–2#h30', '%:00 AM - %:00 PM', '%pm till late',
        '%pm to midnight', '%-%pm', '%:30-1#:00']
price: ['$%#', '€%#', '£%#–%##', '%## kr', 'EUR %##', '%#,50 €', '¥%#,000', 'USD %#', '%## CHF']

# Names and numbers that are easily taken for a part of an address.
name: ['{venue} %#', '{venue} %##', '%# {street_word}', '{street} {venue}', 'The {street_word} {venue}',
       '{last_name} {street_kind}', 'St. {first_name} {venue}', '{venue} {city}', '{city} {venue}',
       '{venue} {last_name}', '{venue} on {street_word}', 'No. %# {venue}', '{venue} {venue} %',
       "{first_name}'s", '{street_word} Court', '{venue} del {last_name}', '{street_word} {venue}']
venue: [Hotel, Inn, Lodge, Café, Bar, Bistro, Hostel, Motel, Studio, House, Suites, Grill, Casa, Villa,
        Pension, Kitchen, Store, Express, Gasthaus, Plaza, Apartments, Resort]
phone: ['01### ######', '0## #### ####', '(0#) #### ####', '%# ## ## ##', '0### ## ## ##', '0#### #####']
