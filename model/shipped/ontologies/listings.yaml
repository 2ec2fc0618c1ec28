# Hotels, restaurants and shops on a page.
concepts:
  Listing:
    properties:
      name:
        kind: title
        labels: [name, hotel, hotel name, restaurant, shop, business, venue]
        ignore: [about, amenities, booking, contact, contact details, contact us, details,
                 directions, facilities, getting there, information, reservations, rooms]
        required: true
        weak: true
      address:
        kind: address
        labels: [address, street, street address, location]
      phone:
        kind: phone
        labels: [phone, telephone, tel, phone number, call]
      email:
        kind: email
        labels: [email, e-mail, mail]
      hours:
        kind: hours
        labels: [hours, open, opening hours, opening times]
        weak: true
      price:
        kind: price
        labels: [price, prices, rate, rates, cost, price per night]
        weak: true
