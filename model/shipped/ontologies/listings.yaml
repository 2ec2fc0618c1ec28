# Hotels, restaurants and shops on a page.
concepts:
  Listing:
    properties:
      name:
        kind: title
        labels: [name, hotel, hotel name, restaurant, shop, business, venue]
        ignore: [about, about us, amenities, book now, booking, contact, contact details,
                 contact us, details, directions, facilities, find us, get in touch, getting here,
                 getting there, how to find us, information, menu, our rooms, reservations, rooms,
                 visit us, where to find us]
        required: true
        weak: true
      address:
        kind: address
        labels: [address, street, street address, location]
      phone:
        kind: phone
        labels: [phone, telephone, tel, phone number, call]
        ignore: [fax, fax number]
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
