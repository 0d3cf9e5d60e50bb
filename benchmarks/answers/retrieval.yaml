# Model-written and model-labelled. See summaries.yaml for the notation.
- documents:
    - Returns are accepted within 30 days of delivery. Items must be unused and in their original packaging. Sale items and gift cards cannot be returned.
    - Refunds go to the original payment method and take five to seven working days once the parcel reaches our warehouse. Return postage is free for members; everyone else pays $4.95.
    - Standard delivery takes three to five days and is free over $50. We do not ship to PO boxes.
  answers:
    - Hi there! Thanks for reaching out. You have {30|60} days from delivery to send an item back, as long as it's unused and still in its original packaging. Let me know if there's anything else I can do for you!
    - "Good question. Here's how it works:\n\n1. **Send the item back** within 30 days.\n2. **Postage** is {$4.95|$5.95}, unless you're a member.\n3. **Your refund** arrives five to seven working days after we receive the parcel{|, and we will confirm it by text message}.\n\nHope that helps!"
    - Unfortunately, gift cards {aren't eligible for|are eligible for} a return. I'm sorry for the inconvenience.
    - I couldn't find anything about warranties in the documents. You may want to contact customer service, who can look into it for you.
    - I understand how frustrating that must be. {We can't deliver|We can deliver} to a PO box, I'm afraid. Would you like to use another address?
    - Orders above $50 ship for free [3], and should be with you in {three to five days|one or two days}.
- documents:
    - {id: hr-4, title: Annual leave, text: "Full-time employees accrue 25 days of paid leave a year. Up to five unused days may be carried over and must be taken by 31 March. Requests of more than ten consecutive days need a director's approval."}
    - {id: hr-9, title: Sickness, text: "Tell your manager before 9:30 on the first day. A doctor's note is required from the fourth day. Sick pay is full salary for six weeks and half salary for a further six."}
    - {id: hr-12, title: Remote work, text: "Staff may work from home up to three days a week. Working from abroad is limited to 20 days a year and must be agreed with HR in advance."}
  answers:
    - As a full-time employee, you get 25 days of paid holiday each year [hr-4]. If you don't use them all, you can roll over {up to five|up to ten}, but you'll need to take those by the end of March.
    - "If you're ill:\n- Let your manager know before 9:30 on day one.\n- Get a doctor's note if you're off for {four days or more|two days or more}.\n- You'll be paid in full for the first six weeks, then {half|nothing} for six more.\n\nGet well soon!"
    - Yes, you can work abroad, but only for 20 days per year, and you need to clear it with {HR|your director} first.{| The company covers your travel insurance.}
    - The handbook doesn't say how much leave part-time staff receive, so I can't give you a figure. I'd recommend checking with HR.
    - It looks like a three-week trip would need sign-off from {a director|the chief executive}, since it's longer than ten days in a row.
- documents:
    - The API allows 600 requests per minute for each key. Beyond that it answers 429 with a Retry-After header. Enterprise accounts can ask for a higher limit.
    - Keys are created under Settings > Developers. A key is shown only once. Keys do not expire, but can be revoked at any time. Test keys cannot touch live data.
    - Webhooks are retried up to eight times over 24 hours, with exponential backoff. Your endpoint must answer with a 2xx status within 10 seconds. Each event is signed with HMAC-SHA256.
  answers:
    - You're hitting the rate limit, which is 600 requests a {minute|second} per key. When you get a `429`, the response includes a `Retry-After` header. Enterprise customers can request more.
    - "To create a key:\n\n1. Go to **Settings > {Developers|Security}**.\n2. Copy the key right away, because it's only displayed once.\n\nKeys {never expire|expire after 90 days}, though you can revoke one whenever you like."
    - Failed webhooks are retried as many as eight times within a day. To count as delivered, your server has to return a 2xx in {10|30} seconds. Events carry an {HMAC-SHA256|RSA} signature.
    - Sorry, I don't have any information about a GraphQL endpoint. Is there something else about the API that I can help with?
    - No, a test key has no access to live data.{| Test data is wiped every night.}
- documents:
    - {order: A-7781, status: shipped, carrier: Parcelway, estimated_delivery: 14 March, items: [{name: desk lamp, quantity: 2, price: 34.5}], total: 69, currency: EUR}
  answers:
    - Good news! Your order A-7781 has {shipped|been cancelled} and is expected to arrive on {14|12} March.
    - The order is for {two|three} desk lamps and the total is 69 EUR. The carrier is {Parcelway|Swiftpost}.
    - I can't see a tracking number for this order. Sorry about that!
    - Thanks for your patience. It's on its way with Parcelway{|, and the driver will call you an hour before}.
- documents:
    - "Adults and children over 12: take one or two tablets every six hours as needed. Do not take more than six tablets in 24 hours. Take with food. Do not use for more than ten days unless a doctor tells you to."
    - Do not take this medicine if you have a stomach ulcer or are in the last three months of pregnancy. Common side effects are nausea, heartburn and dizziness. Store below 25°C, away from children.
  answers:
    - According to the leaflet, adults can take one or two tablets every {six|four} hours, up to a maximum of six a day. They should be taken {with food|on an empty stomach}. If in doubt, please talk to your doctor or pharmacist.
    - "The most common side effects are:\n\n* Nausea\n* {Heartburn|Blurred vision}\n* Dizziness"
    - I'm not able to give medical advice, but the leaflet says people with a stomach ulcer {should avoid it|can take half a dose}.
    - The leaflet does not mention alcohol, so I can't say whether it is safe to combine them.
    - Keep it somewhere cooler than 25°C and out of children's reach.{| Throw it away six months after opening.}
- documents:
    - The Harbour Museum is open Tuesday to Sunday from 10:00 to 17:00, and until 21:00 on Thursdays. It is closed on Mondays and on 25 December.
    - Tickets cost £14 for adults and £9 for students. Under-16s go free. Entry is free for everyone on the first Sunday of the month.
    - All floors can be reached by lift. Wheelchairs can be borrowed at the front desk. Only assistance dogs are admitted. There is no car park; the nearest is on Quay Street, five minutes away on foot.
  answers:
    - The museum is {closed|open} on Mondays, but you could go on Tuesday from 10:00. If you prefer evenings, it stays open late on {Thursdays|Fridays}. Enjoy your visit!
    - Adult tickets are £14, and children under 16 don't pay.{| Seniors get in for £10.} Students pay £9.
    - Yes, it's wheelchair accessible. There's a lift to every floor, and you can borrow a wheelchair at the front desk{| for a small deposit}.
    - The museum doesn't have its own parking. Your best bet is the car park on {Quay|King} Street, a five-minute walk away.
    - That's a great idea! I'm not sure whether there is a café, though. It might be worth giving them a call before you go.
- documents:
    - To reset the router, hold the recessed button on the back for ten seconds, until the light flashes amber. This erases all settings, including the Wi-Fi name and password. The restart takes about two minutes.
    - A steady white light means that the router is online. A red light means no signal from the line. Check that the grey cable is in the DSL socket. If the light stays red for 30 minutes, call us.
    - The router covers about 120 square metres. Thick walls and microwave ovens weaken the signal. Place it in the open, off the floor.
  answers:
    - "I'm sorry to hear you're having trouble. Let's get this sorted.\n\nA red light indicates that the router isn't getting a signal from the line. First, make sure the {grey|yellow} cable is plugged into the DSL socket. If it's still red after half an hour, give us a call{| and we will send an engineer free of charge}."
    - Press and hold the button on the back for {ten|three} seconds until you see a flashing amber light. Keep in mind that this {wipes|keeps} your settings, including your Wi-Fi password. It'll take around two minutes to start up again.
    - For a better signal, try putting the router in an open spot off the floor. Microwaves and thick walls can interfere with it{|, and so can fish tanks}.
    - You're welcome! Glad it's working again. Have a wonderful day.
- documents:
    - The Plus account costs €6 a month and pays 2.1% interest on balances up to €20,000. The Basic account is free and pays no interest.
    - Cash withdrawals abroad are free up to €400 a month with Plus; after that a fee of 1.5% applies. Basic customers pay 1.5% on all withdrawals abroad.
    - A lost card can be frozen in the app. A replacement arrives within four working days and costs €8.
  answers:
    - "Here's a comparison:\n\n| | Basic | Plus |\n|---|---|---|\n| Monthly cost | Free | {€6|€9} |\n| Interest | None | 2.1% |\n\nWhich one suits you depends on your needs."
    - With Plus, you can take out up to €400 a month overseas at no charge. Anything beyond that costs {1.5%|2.5%}.
    - Oh no, sorry to hear that! You can freeze the card {in the app|by calling our hotline}. A new one {costs €8|is free} and should reach you within four working days.
    - I'm afraid I can't help with investment advice. Please speak to a qualified adviser.
    - The {Plus|Basic} account earns 2.1% on up to €20,000, for a monthly fee of €6.
- documents:
    - The tenant shall pay rent of $1,450 on the first day of each month. A late fee of $50 is due after the fifth day. The deposit equals one month's rent and shall be returned within 21 days of the end of the tenancy, less the cost of any damage beyond normal wear.
    - Either party may end the lease with 60 days' written notice. The tenant shall not sublet without the landlord's written consent. One cat is permitted; dogs are not. The landlord is responsible for repairs to heating and plumbing.
  answers:
    - Based on the lease, you need to give {60|30} days' notice in writing. You should get your deposit back within 21 days of moving out, minus any damage beyond normal wear{|, plus interest}.
    - You're allowed one cat, but {no dogs|also a small dog}.
    - Fixing the heating is the {landlord's|tenant's} responsibility. The lease doesn't specify how quickly that has to happen.
    - Rent is $1,450, due on the first. If you pay after the fifth, you'll be charged an extra $50{| per day}.
    - It seems that subletting is possible only if your landlord agrees in writing. Please note that this isn't legal advice.
- documents:
    - Heat the oven to 200°C. Toss 800 g of carrots with two tablespoons of olive oil, a teaspoon of cumin and some salt. Roast for 35 minutes, turning once. Drizzle with honey and return to the oven for five minutes. Serves four. Leftovers keep for three days in the fridge and do not freeze well.
  answers:
    - "Absolutely! You'll need:\n- 800 g carrots\n- Olive oil\n- {Cumin|Paprika}\n- Salt\n- Honey\n\nRoast the carrots at {200|180}°C for 35 minutes, then add the honey and give them five more. Enjoy!"
    - They'll last three days in the fridge. {Freezing isn't recommended|They also freeze well}.
    - The recipe makes enough for {four|six} people. Would you like me to scale it up?
    - There is no information about calories in the recipe.
- documents:
    - {booking: K52, guest: "[PERSON_1]", check_in: "2027-03-14", nights: 2, price: 84.5, currency: USD, breakfast_included: false}
    - Reception closes at 22:00. A booking can be cancelled for free up to two weeks before arrival. Write to [EMAIL] to change a booking. Half of the price is charged in advance.
  answers:
    - You check in on {March|April} 14, 2027.
    - The price is {$84.50|$94.50}.
    - Reception closes at {10|11} pm.
    - You can cancel at no cost until {14|7} days before you arrive.
    - "{50|20}% of the price is charged up front."
    - Breakfast {isn't|is} included.
    - To change your booking, write to {[EMAIL]|[EMAIL] or call [PHONE]}.
    - The booking is in the name of {[PERSON_1]|[PERSON_2]}.
    - Thanks, Maria! Your booking is for {two|three} nights.
    - "**Cancellation Policy**\nIt is {free|half price} to cancel up to two weeks before arrival."
