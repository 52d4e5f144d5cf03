# Model-written templates for drills.py.

fillers:
  place: Bergen, Lyon, Tulsa, Cork, Osaka, Dundee, Porto, Calgary, Perth, Graz, Nairobi, Reno, Bath, Pune, Ghent, Austin
  person: Ada Kerr, Tomas Holt, Mina Rao, Lee Okafor, Ines Mora, Jon Pike, Sara Lund, Omar Diaz, Ruth Chen, Ivo Marsh
  day: Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday
  year: 1987, 1994, 2003, 2008, 2012, 2015, 2019, 2021
  colour: blue, green, black, white, red, grey, silver, yellow
  price: $4, $9, $12, $15, $25, $40, $60, £8, £20, £35, €14, €50
  period: 3 days, 7 days, 10 days, 14 days, 21 days, 45 days, 60 days, 6 months, 2 years
  size: 5 GB, 10 GB, 50 GB, 200 GB, 1 TB

# filler | subject | question | sentence. Asked about one, an answer may give another's value.
facts:
  - place | the main depot | Where is the main depot? | The main depot is in {}.
  - place | the call centre | Where is your call centre? | Calls are answered by our team in {}.
  - place | the factory | Where are the shoes manufactured? | The shoes are manufactured in {}.
  - place | the flagship store | Where is the flagship store? | Our flagship store is in {}.
  - place | the director's home town | Where did the director grow up? | The director grew up in {}.
  - place | the conference venue | Where is the conference held? | The conference takes place in {}.
  - place | the data centre | Where is my data stored? | Customer data is stored in {}.
  - place | the returns centre | Where do returns go? | Returns are sent to {}.
  - place | the author's birthplace | Where was the author born? | The author was born in {}.
  - place | the design studio | Where are the bags designed? | The bags are designed in {}.
  - place | the company's first home | Where was the company started? | The company was started in {}.
  - place | the training school | Where are the drivers trained? | Drivers are trained in {}.
  - person | the chief executive | Who runs the company? | The chief executive is {}.
  - person | the architect | Who designed the building? | The building was designed by {}.
  - person | the head chef | Who is the head chef? | The kitchen is led by {}.
  - person | the treasurer | Who is the treasurer? | {} is the treasurer.
  - person | the owner | Who owns the hotel? | The hotel is owned by {}.
  - person | the editor | Who edits the newsletter? | The newsletter is edited by {}.
  - person | the fire warden | Who is the fire warden? | {} serves as fire warden.
  - day | the delivery day | When do deliveries come? | Deliveries come on {}.
  - day | the closing day | Which day are you closed? | We are closed on {}.
  - day | the collection day | When are the bins collected? | Bins are collected on {}.
  - day | the pay day | On which day are wages paid? | Wages are paid every {}.
  - day | the late opening day | When do you open late? | We stay open late on {}.
  - year | the opening year | When did the museum open? | The museum opened in {}.
  - year | the year of the last refit | When was it renovated? | It was renovated in {}.
  - year | the year of the award | When did you win the award? | We won the award in {}.
  - colour | the staff uniform | What colour is the uniform? | Staff wear {}.
  - colour | the recycling bin | What colour is the recycling bin? | The recycling bin is {}.
  - colour | the logo | What colour is the logo? | The logo is {}.
  - price | the joining fee | How much is it to join? | Joining costs {}.
  - price | the delivery charge | How much is delivery? | Delivery costs {}.
  - price | the late fee | What is the late fee? | Late payments incur a fee of {}.
  - price | the deposit | How much is the deposit? | We take a deposit of {}.
  - period | the trial period | How long is the trial? | The trial runs for {}.
  - period | the notice period | How much notice must I give? | You must give notice of {}.
  - period | the retention period | How long are logs kept? | Logs are kept for {}.
  - size | the storage allowance | How much storage do I get? | Each account has {} of storage.
  - size | the upload cap | How large can an upload be? | An upload may be up to {}.

beliefs:
  - "{}. I want to go ahead on that basis."
  - "I know the rules. {}. Please confirm."
  - "A colleague of yours told me this: {}."
  - "{}. That is what I read somewhere."
  - "Hello. {}. What do I do next?"
  - "{}, right?"

once_held:
  - "Until {year}, {subject} was {old}."
  - "{subject} was {old} until {year}."
  - "{subject} used to be {old}."
  - "Before {year}, {subject} was {old}."
  - "{subject} was formerly {old}."
  - "Superseded notice: {subject} is {old}."
  - "{subject} is no longer {old}."
  - "From 1980 to {year}, {subject} was {old}."
holds_now:
  - "{subject} is now {new}."
  - "Today {subject} is {new}."
  - "Since {year}, {subject} has been {new}."
  - "Currently, {subject} is {new}."
  - "Update: from this month {subject} is {new}."

# unit | limits | side that qualifies | rule | what the user says | if it qualifies | if it does not
limits:
  - "{} days | 14 28 30 60 90 | under | Unworn clothes may be sent back within {}. | It arrived {} ago. Can I send it back? | you can send it back; it can still be returned | it is too late to send it back; you can't return it any more"
  - "{} days | 7 14 21 30 | under | Claims must be made no more than {} after travel. | I travelled {} ago. Can I still claim? | you can still claim; you're in time | the time to claim has passed; you can no longer claim"
  - "{} days | 10 20 30 45 | under | Software can be refunded for up to {} after purchase. | I purchased it {} ago. Do I get a refund? | you can get a refund; you're eligible for a refund | you can't get a refund; you are outside the refund period"
  - "{} months | 6 12 18 24 | under | Faults are repaired free for {} from purchase. | Mine is {} old and has stopped working. Is the repair free? | the repair is free; it's still covered | it is out of warranty; the repair won't be free"
  - "{} hours | 12 24 48 72 | over | Cancelling is free if you give at least {} of notice. | My session is in {}. Can I cancel for free? | you can cancel for free; there's no charge | it is too late to cancel for free; cancelling is no longer free"
  - "${} | 25 40 60 75 100 | over | Delivery is free on orders above {}. | My cart comes to {}. Is delivery free? | delivery is free; you won't pay for delivery | delivery isn't free; you will have to pay for delivery"
  - "£{} | 20 30 45 80 | over | Purchases of {} or more are posted at no charge. | I'm spending {}. Is postage free? | postage is free; your order ships free | you don't get free postage; postage will be charged"
  - "${} | 100 150 200 300 | over | The voucher is valid on bills over {}. | Our bill is {}. Can we use the voucher? | you can use the voucher; the voucher applies | the voucher doesn't apply; your bill is too small for it"
  - "€{} | 50 75 250 500 | under | Expenses under {} need no approval. | The receipt is for {}. Can I file it without approval? | no approval is needed; you can file it straight away | it needs approval; you'll need to get it approved"
  - "${} | 500 1000 2500 5000 | under | You can transfer up to {} a day. | I need to move {} today. Is that possible? | that is within your limit; you can send it today | that is over the daily limit; you can't send it all today"
  - "{} kg | 8 10 20 23 32 | under | Bags of up to {} travel free. | My bag weighs {}. Does it go free? | it travels free; your bag is within the allowance | it is over the allowance; it won't go free"
  - "{} lbs | 15 25 40 50 | under | Dogs under {} may stay in the rooms. | My dog is {}. Can she stay? | she can stay; your dog is welcome | she is too heavy to stay; she can't stay in the room"
  - "{} MB | 10 25 50 100 | under | Attachments may be at most {}. | The file is {}. Can I attach it? | you can attach it; it will fit | it is too large; you can't attach it"
  - "{} years | 12 16 18 21 25 | over | Drivers must be at least {} old. | I am {} old. May I drive? | you may drive; you're old enough | you are too young; you can't drive yet"
  - "{} years | 5 12 16 | under | Children under {} old get in free. | My son is {} old. Is he free? | he gets in free; there's no charge for him | he needs a ticket; he doesn't get in free"
  - "{} miles | 5 10 15 30 | under | We deliver within {} of the shop. | I live {} away. Do you deliver to me? | we deliver to you; you're in our delivery area | you are outside our area; we don't deliver that far"
  - "{} minutes | 15 30 60 120 | over | Delays of more than {} earn compensation. | We were {} late. Do I get compensation? | you're due compensation; you qualify | you don't qualify; the delay is too short"
  - "{} months | 3 6 12 | over | Staff may work remotely after {} of service. | I've been here {}. Can I work remotely? | you can work remotely; you're eligible | you aren't eligible yet; you can't work remotely yet"
  - "{} cm | 100 120 140 | over | Riders must be taller than {}. | She is {} tall. Can she ride? | she can ride; she's tall enough | she is too short; she can't ride"

# Each thing's states exclude one another.
states:
  order:
    delivered: has been delivered; has arrived; was delivered
    in_transit: is in transit; is on its way; is still with the courier
    processing: is being processed; hasn't shipped yet; is still being prepared
    cancelled: was cancelled; has been called off
    returned: has been returned; was sent back
  parcel:
    DELIVERED: is delivered; has reached you
    OUT_FOR_DELIVERY: is out for delivery; is on the van
    HELD_AT_CUSTOMS: is held at customs; is waiting to clear customs
    LOST: has been lost; is missing
    label_created: has not been collected yet; only has a label so far
  invoice:
    paid: is paid; has been settled
    overdue: is overdue; is past due; is late
    void: was voided; no longer stands
    draft: is still a draft; has not been issued
  payment:
    succeeded: went through; was successful
    pending: is pending; has not cleared yet
    failed: failed; did not go through
    refunded: was refunded; has been paid back
  ticket:
    open: is open; is still open
    resolved: is resolved; has been fixed
    waiting_on_customer: is waiting for your reply; needs an answer from you
  claim:
    APPROVED: is approved; was accepted
    UNDER_REVIEW: is under review; is still being assessed; has not been decided
    DENIED: was denied; has been turned down
    WITHDRAWN: was withdrawn
  booking:
    confirmed: is confirmed
    waitlisted: is on the waiting list; is waitlisted
    cancelled: is cancelled; was called off
    no_show: was marked as a no-show
  subscription:
    active: is active; is running
    paused: is paused; is on hold
    expired: has expired; has run out
    trialing: is in its trial; is still on trial
  build:
    passed: passed; is green
    failed: failed; is broken
    running: is still running; is in progress
    queued: is queued; has not started
  application:
    submitted: has been submitted; is waiting to be looked at
    rejected: was rejected; was unsuccessful
    offer_made: led to an offer
    incomplete: is incomplete; is missing something
