# People and organizations, from the relations of the `general` model.
concepts:
  Person:
    properties:
      name: {required: true}
      date_of_birth: {relation: date_of_birth}
      date_of_death: {relation: date_of_death}
      place_of_birth: {relation: place_of_birth, multiple: true}
      place_of_residence: {relation: place_of_residence, multiple: true}
      nationality: {relation: nationality, multiple: true}
      educated_at: {relation: educated_at, multiple: true}
      employee_or_member_of: {relation: employee_or_member_of, multiple: true}
      political_affiliation: {relation: political_affiliation, multiple: true}
      spouse: {relation: spouse, inverse_relation: spouse, multiple: true}
      child_of: {relation: child_of, multiple: true}
      parent_of: {inverse_relation: child_of, multiple: true}
      founder_of: {inverse_relation: founded_by, multiple: true}
      ceo_of: {inverse_relation: ceo, multiple: true}
  Organization:
    properties:
      name: {required: true}
      date_founded: {relation: date_founded}
      founded_by: {relation: founded_by, multiple: true}
      ceo: {relation: ceo, multiple: true}
      headquarters: {relation: headquarters, multiple: true}
      subsidiary_of: {relation: subsidiary_of, multiple: true}
      subsidiaries: {inverse_relation: subsidiary_of, multiple: true}
