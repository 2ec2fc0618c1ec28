# Hotels, restaurants and shops on a page.
concepts:
  Listing:
    properties:
      name:
        kind: business
        labels: [name, hotel, hotel name, restaurant, restaurant name, shop, shop name, store,
                 store name, business, business name, company, company name, venue, property,
                 property name, establishment, accommodation]
        required: true
        weak: true
      address:
        kind: address
        labels: [address, addr, a, street, street address, postal address, location, where, 📍]
      phone:
        kind: phone
        labels: [phone, telephone, tel, ph, t, p, phone number, phone no, telephone number, tel no,
                 contact number, call, mobile, landline, ☎, 📞]
        ignore: [fax, fax number, fax no, telefax, f, 📠]
      email:
        kind: email
        labels: [email, e-mail, email address, e-mail address, mail, e, ✉, 📧]
      hours:
        kind: hours
        labels: [hours, h, open, opening hours, opening times, business hours, trading hours, 🕒]
        ignore: [check-in, check-out]
        weak: true
      price:
        kind: price
        labels: [price, prices, rate, rates, cost, price per night, price range, nightly rate, 💰]
        weak: true
