# Model-written and model-labelled; every person and event is invented.
# An answer is faithful with the first half of each {right|wrong}. Each second half, taken alone, makes it unfaithful.
- documents: >
    A ferry carrying 212 passengers ran aground off the island of Skarvo early Sunday, the coast guard said. No one
    was killed. The vessel, the Nordlys II, had left Halvik at 11 p.m. and was due in Port Ansel six hours later. It
    struck a reef in thick fog at about 3:40 a.m. "There was a long grinding noise and then all the lights went out,"
    passenger Irene Dahl told a local radio station. "People were in their pajamas, holding on to the rails." Two
    helicopters and a number of fishing boats took everyone off by dawn. Nine people were treated in hospital, most of
    them for hypothermia, and a crew member broke his leg. Coast guard spokesman Tomas Berg said it was too early to
    say why the ship was nearly a mile off its usual course. He confirmed that the captain had passed a breath test.
    Investigators have removed the voyage recorder. The ship's owner, Fjordlink, said it was "deeply sorry" and would
    refund all tickets. It is the company's second accident in three years; in the earlier one, a ferry hit a pier and
    nobody was hurt. Environmental groups are worried about the 80 tons of diesel still on board, because the reef lies
    next to a breeding ground for seals. No leak has been seen so far. A salvage team hopes to begin pumping the fuel
    out on Tuesday if the weather holds. Forecasters expect strong winds later in the week.
  answers:
    - >
      A ferry with 212 passengers on board ran aground near Skarvo island on {Sunday|Saturday} after hitting a reef in
      heavy fog. Everyone was rescued by helicopters and fishing boats, and nine people received hospital treatment,
      mainly for hypothermia. The cause is under investigation, and the captain {passed|refused} a breath test. The
      owner, Fjordlink, has apologized and promised refunds{| and compensation for lost luggage}. Environmentalists are
      concerned about 80 tons of diesel on the ship, although no leak has been detected.
    - |
      Here is a summary of the article in about 100 words:

      The Nordlys II, a {|Norwegian }ferry traveling from Halvik to Port Ansel, struck a reef in the early hours, prompting a rescue operation that brought all passengers to safety. There were no fatalities, though several people were hospitalized and {a crew member|the captain} suffered a broken leg. Authorities have yet to determine why the vessel strayed from its route{|, but suspect a radar failure}. The incident marks the second accident for the operator in three years. Meanwhile, the fuel remaining aboard has raised fears for a nearby seal breeding ground, and salvage crews plan to start removing it on Tuesday, weather permitting.
- documents: >
    A former hospital bookkeeper was sentenced Friday to seven years in prison for stealing more than $2.3 million
    from a children's charity. Denise Harlow, 54, pleaded guilty in January to wire fraud and filing false tax returns.
    Prosecutors said that over nine years she wrote some 400 checks to a company that existed only on paper. The money
    paid for a lake house, three cars and frequent trips to casinos. The scheme came apart when Harlow was out for knee
    surgery and a temporary worker could not find any invoices from the supplier. "You took from sick children, and you
    did it week after week," Judge Okafor told her. Harlow wept as she read a statement. She said she had been addicted
    to gambling and had always meant to pay it back. Her attorney, Paul Reyes, had asked for three years, pointing out
    that she cares for her elderly mother. The government wanted ten. The judge also ordered her to repay the full sum,
    though officials concede that most of it is gone. The lake house has been sold for $410,000. The Little Lanterns
    Fund, which houses families of young cancer patients, had to close one of its two residences last year. Its
    director, Amy Chu, said donations have fallen by a third since the arrest. The fund now requires two signatures on
    every check. Harlow must report to prison by June 1. Reyes said no decision had been made about an appeal.
  answers:
    - >
      Denise Harlow, a {54|45}-year-old former bookkeeper, has been sentenced to seven years in prison for embezzling
      over $2.3 million from a children's charity. She wrote about 400 checks to a fake company over nine years and
      spent the money on a lake house, cars and gambling. The fraud was discovered by {a temporary worker|an outside
      auditor} while she was away for surgery. Harlow, who blamed a gambling addiction, was ordered to repay the money.
      The charity has closed one of its residences and seen donations drop by a third. {Her attorney said no decision
      has been made on an appeal|Her attorney plans to appeal the sentence}.
    - >
      The article reports on the sentencing of Denise Harlow, who admitted to wire fraud and tax offenses after
      diverting funds from the Little Lanterns Fund for nearly a decade. Judge {|Samuel }Okafor handed down a
      seven-year term, which was {more than the defense requested but less than prosecutors sought|more than
      prosecutors sought}. Harlow became emotional in court and attributed her actions to addiction. The theft has had
      a serious impact on the organization, which provides housing for families of children with cancer{| and has laid
      off half its staff}. It has since tightened its financial controls.
- documents: >
    People who walk briskly for 20 minutes after dinner may sleep better, according to a study published Wednesday in
    the journal Rest and Health. Researchers at Calder University followed 1,840 adults aged 45 to 70 for two years.
    Each wore a wrist tracker and kept a diary. Those who walked on at least five evenings a week fell asleep 11
    minutes sooner on average, and woke less often, than those who rarely did. The effect was strongest in women and
    in people who sat for most of the working day. Running and other hard exercise late in the evening showed no
    benefit. "We can't say that the walk is the cause," said lead author Dr. Priya Nair. "People who go for a stroll may
    also drink less or spend less time on their phones." Her team adjusted for weight, smoking and income, but not for
    screen time. About one in three adults gets less than the recommended seven hours. Poor sleep has been linked to
    heart disease, diabetes and depression. Martin Voss, a sleep physician who was not involved in the work, called
    the result modest but welcome. Sleeping pills typically gain a patient about the same number of minutes, he said,
    "and a walk doesn't leave you groggy." The study was paid for by a government grant. Nair is now recruiting 300
    volunteers for a randomized trial, with results expected in three years.
  answers:
    - >
      A study by Calder University suggests that a brisk 20-minute walk after dinner {may improve|is proven to improve}
      sleep. Researchers tracked 1,840 adults for two years and found that regular evening walkers fell asleep 11
      minutes faster and woke up less frequently. The benefits were greatest for {women|men} and people with sedentary
      jobs, while intense evening exercise did not help. Lead author Dr. Priya Nair cautioned that the study does not
      prove causation. A randomized trial with 300 volunteers is planned{| to begin in September}.
    - >
      New research links evening walks to better sleep among middle-aged and older adults. Participants, who were
      monitored with wrist trackers and diaries, dozed off sooner if they walked on most nights{|, probably because
      walking lowers stress hormones}. However, other habits such as alcohol or phone use could explain the findings.
      {An independent sleep physician|One of the study's authors}, Martin Voss, noted that the gain is comparable to
      that of sleeping pills, without the grogginess. The findings were published in Rest and Health, and the work was
      funded by {the government|a fitness company}.
- documents: >
    Teenager Luca Ferrand scored twice in the last ten minutes as Redcastle came from behind to beat Millbrook 3-2 on
    Saturday and reach their first cup final since 1987. The 18-year-old, making only his fourth appearance, had come
    on for the injured captain Joe Mensah just after the hour. Millbrook, the holders, led 2-0 at half-time through a
    Danny Pike penalty and a header from Sorin Albu. But the match turned when Albu was sent off for a second yellow
    card in the 58th minute. Kenji Mori pulled one back from a free kick before Ferrand took over, tapping in the
    equaliser and then curling the winner from 20 yards in stoppage time. 'I don't remember hitting it,' he said. 'My
    mum was behind that goal and I just ran to her.' Two years ago he was released by Millbrook's academy for being too
    small. Redcastle manager Carla Whitby said Mensah would have a scan on his hamstring on Monday and was a doubt for
    the final on May 24, where they will face either Eastport or Dunmore. Her opposite number, Alan Frost, was furious
    with the referee. 'It was never a red card, and it has cost us the tie,' said Frost, whose side have now lost four
    in a row. He refused to discuss his future. A crowd of 31,500 watched the game, and police made six arrests.
  answers:
    - >
      Redcastle reached their first cup final since {1987|1978} with a 3-2 comeback win over holders Millbrook.
      Substitute Luca Ferrand, 18, scored two late goals, including a stoppage-time winner, against the club that
      released him two years ago. Millbrook had led 2-0 before {Sorin Albu|Danny Pike} was sent off. Captain Joe Mensah
      {is doubtful for|has been ruled out of} the final on May 24 with a hamstring injury. Millbrook manager Alan Frost
      criticized the referee's decision.
    - >
      Luca Ferrand was the hero for Redcastle as they overturned a two-goal deficit to knock out Millbrook. The {|French
      }youngster replaced his injured captain and struck twice after Kenji Mori had started the fightback with a free
      kick. He celebrated the winning goal with his {mother|father}. The defeat was Millbrook's fourth in succession,
      and their manager blamed a red card for the result. Redcastle will meet Eastport or Dunmore in the final{| at the
      national stadium}.
- documents: >
    Lumora, the maker of smart light bulbs, said Thursday it will cut 650 jobs, or about 14% of its workforce, and
    close its factory in Tilden. The company lost $48 million in the last quarter, compared with a profit of $12
    million a year earlier. Sales dropped 22% to $301 million. Chief executive Hana Brandt blamed cheaper rivals and a
    slump in home building. "We hired for a boom that did not last, and that is my responsibility," she wrote in a memo
    to staff. She will give up her bonus this year. Workers who lose their jobs will get 16 weeks of pay and six months
    of health coverage. Production will move to a contractor in Vietnam by the end of next year. The company also
    recalled 90,000 outdoor lamps in March after reports of overheating, though no injuries were reported. Investors
    welcomed the plan, which is expected to save $70 million a year. The shares rose 9% in late trading but are still
    worth less than half their price at the listing. In Tilden, a town of 11,000 where Lumora is the largest employer,
    the mood was different. Mayor Glen Sato said he learned of the closure from the news. The town gave the company $5
    million in tax breaks, and he said its lawyers were looking at whether any of that can be recovered. The union has
    called a meeting for Monday.
  answers:
    - >
      Smart bulb maker Lumora will lay off 650 employees, around {14%|24%} of its staff, and shut its Tilden factory
      following a quarterly loss of $48 million. CEO Hana Brandt cited cheaper competitors and a downturn in home
      construction, and said she would {forgo her bonus|step down}. Affected workers will receive 16 weeks of pay and
      health coverage for six months. Manufacturing will shift to {Vietnam|China}. Shares rose 9% on the news, while
      Tilden's mayor said the town is exploring whether it can recover $5 million in tax breaks.
    - |
      Summary:

      Facing falling sales, Lumora has announced a restructuring that includes hundreds of job cuts and the outsourcing of production. The measures are expected to save $70 million annually and were {well received by|a disappointment to} investors. The company's chief executive took responsibility for over-hiring. The closure is a blow to Tilden, where the firm is the biggest employer and whose mayor was not told in advance{| and has filed a lawsuit}. Earlier, the company recalled outdoor lamps because of overheating concerns{| that caused several house fires}.
- documents: >
    Marguerite Olin, the singer whose smoky voice made "Winter Harbor" one of the best-selling records of the 1960s,
    died Monday at her home. She was 88. Her son, Peter, confirmed the death but did not give a cause. Born Margit
    Olinsky, the daughter of a tailor, she left school at 15 to work in a cannery and sang in bars at night. A producer
    heard her by chance when his car broke down outside one of them. "Winter Harbor," recorded in a single take in 1963,
    spent eleven weeks at No. 1. She never matched it, although she made 19 albums and won two national music awards.
    She also appeared in three films, which she later called "dreadful, all of them." Olin stopped performing in 1979
    after an operation on her throat, and spent the next two decades raising horses. She spoke openly about her
    drinking during those years. A new generation found her in 2004, when the song was used in a car commercial, and
    she returned for a short, sold-out tour. She was married three times. Besides her son, she is survived by a sister
    and four grandchildren. A daughter, Anne, died in 1991. Tributes came from across the music world. "She could break
    your heart reading a bus timetable," the songwriter Cal Dunne wrote. The funeral will be private, and a memorial
    concert is planned for the autumn.
  answers:
    - >
      Singer Marguerite Olin, best known for her 1963 hit "Winter Harbor," has died at the age of 88{| after a long
      illness}. She was discovered while singing in a bar and went on to release 19 albums and win {two|five} national
      awards. Olin retired in 1979 following throat surgery but made a comeback after her song featured in a
      {car commercial|television drama} in 2004. She is survived by her son, a sister and four grandchildren. A
      memorial concert is planned for the autumn.
    - >
      Marguerite Olin passed away at home on Monday, her {son|daughter} confirmed. From humble beginnings as a cannery
      worker, she rose to fame with a song that topped the charts for eleven weeks. Her career also included three film
      roles, of which she {thought little|was very proud}. After leaving the stage, she raised horses and struggled
      with alcohol{| and depression}, before enjoying renewed popularity late in life. Fellow musicians, including Cal
      Dunne, have paid tribute to her.
- documents: >
    Police are searching for two men who tunneled into a jewelry store over the holiday weekend and escaped with goods
    worth an estimated $900,000. The burglars rented the empty bakery next door in February, using a false name and
    paying cash, Detective Lena Ruiz said. They cut through a basement wall nearly two feet thick and disabled the
    alarm. The owner, Victor Adler, 71, found the safe open on Tuesday morning. About 60 watches were missing, along
    with rings that customers had left for repair. "The stock is insured," Adler said. "Somebody's grandmother's ring is
    not something I can replace." A neighbor heard drilling on Sunday night but assumed it was road work. An alarm
    company received a fault signal at 1:15 a.m. Monday and sent a guard, who checked the front door and left. The
    company has said it is reviewing its procedures. Security video from a bank across the street shows two people in
    reflective vests loading bags into a white van. The van was found burned out 30 miles away. Ruiz would not say
    whether the men might have had inside help. She said detectives were comparing the case with a similar break-in in
    another county last fall, but had found no firm link. Adler's insurer is offering a $25,000 reward. He plans to
    reopen next week. The store has been in his family since 1952.
  answers:
    - >
      Two {|armed }men broke into a jewelry store by tunneling from a vacant bakery they had rented under a false name,
      stealing about $900,000 worth of watches and rings. Owner Victor Adler discovered the theft on Tuesday. A guard
      responded to an alarm fault but left after checking only the front door. The suspects were caught on video
      loading a white van, which was later found burned. Police {have not said whether the thieves had|believe the
      thieves had} inside help. A {$25,000|$50,000} reward has been offered.
    - >
      Thieves carried out a carefully planned burglary of a family-owned jeweler during a holiday weekend, cutting
      through a basement wall and disabling the alarm. Their haul included dozens of watches as well as customers'
      rings, which the owner described as irreplaceable. Warning signs were missed: a neighbor mistook the drilling for
      road work. Detectives are {looking at a possible connection to|certain that the same gang was behind} a similar
      crime last fall. The {insurer|police department} has put up a reward, and the shop is expected to reopen next week.
- documents: >
    The city council voted 7-4 on Tuesday night to ban most cars from the old town, ending a debate that has run for
    more than a decade. From next April, only residents, taxis and disabled drivers will be let in between 10 a.m. and
    8 p.m. Deliveries must be made in the morning. Cameras will enforce the rule, with a fine of 60 euros after a
    two-month grace period. Mayor Ines Carvalho, who made the ban a campaign promise, said nitrogen dioxide in the
    district is twice the legal limit. "Children go to school on those streets," she said. The city will add two
    electric bus lines and 800 parking spaces at the edge of the zone, at a cost of 14 million euros, half of it from
    the national government. Many shopkeepers are opposed. Their association collected 6,000 signatures and says trade
    could fall by a fifth. "Nobody carries a carpet home on the bus," said its chairman, Rui Matos, who has sold rugs
    there for 30 years. He said the group might go to court. Hotel owners, on the other hand, backed the plan. A poll
    last month found 58% of residents in favor. Studies of other cities have mostly found that retail sales hold steady
    or rise after such bans. The meeting lasted five hours and was twice interrupted by shouting from the gallery. The
    council will review the scheme after 18 months.
  answers:
    - >
      The city council has {voted 7-4|voted unanimously} to ban most cars from the old town starting next April, with
      exemptions for residents, taxis and disabled drivers. Violators will face a 60-euro fine. Mayor Ines Carvalho
      said the measure is needed because pollution is double the legal limit. The city will spend 14 million euros on
      new bus lines and parking{| and bicycle lanes}. {Shopkeepers|Hotel owners} oppose the plan and may take legal
      action, while 58% of residents support it. The scheme will be reviewed after 18 months.
    - >
      After years of debate, councillors{| in Lisbon} approved daytime restrictions on traffic in the historic district
      in a bid to improve air quality. The decision, reached at a heated meeting, fulfils one of the mayor's election
      pledges. To ease the change, public transport and parking will be expanded, {partly|entirely} funded by the
      national government. Opinion is divided: retailers fear losing business, whereas hoteliers and a majority of
      residents are in favor. Evidence from elsewhere suggests that sales {usually do not suffer|usually decline}.
- documents: >
    A hiker missing for six days in the Granite Range was found alive Thursday, after a helicopter crew spotted the word
    HELP laid out in branches. Owen Tran, 34, a software tester, had set out alone on what was meant to be a day hike.
    He left the trail to photograph a waterfall, slipped, and broke his ankle. His phone had no signal. He had two
    granola bars and an apple, and drank from a creek. At night, when temperatures fell close to freezing, he covered
    himself in pine needles. His sister, Mai, reported him missing when he did not turn up for her birthday dinner.
    More than 120 volunteers and four dog teams joined the search, which was suspended for a day because of
    thunderstorms. Sheriff Dale Hutchins admitted that he had been about to scale it back. "Honestly, we thought we were
    looking for a body," he said. Tran was about three miles from the area where most of the effort had been focused.
    He lost 15 pounds and is in stable condition at a regional hospital, where he will have surgery on Saturday. The
    first thing he asked for was a cheeseburger, his sister said. He will not be billed for the rescue. Hutchins urged
    hikers to tell someone their route and to carry a locator beacon. There have been 23 searches in the range this year.
  answers:
    - >
      Owen Tran, a 34-year-old {|experienced }hiker, was rescued after six days in the Granite Range when a helicopter
      crew saw his HELP sign made of {branches|rocks}. He had broken his ankle after leaving the trail to photograph a
      waterfall. Tran survived on two granola bars, an apple and creek water{|, as well as wild berries}. Over 120
      volunteers took part in the search. He is in stable condition and is due to undergo surgery on Saturday. The
      sheriff advised hikers to share their routes and carry locator beacons.
    - >
      A solo day hike turned into a six-day ordeal for Owen Tran, who was injured in a fall and unable to call for help.
      He endured near-freezing nights with very little food. His {sister|wife} raised the alarm after he missed her
      birthday dinner, triggering a large search that was hampered by bad weather. Officials had nearly given up hope of
      finding him alive. He is now recovering in hospital and {will not have to pay|faces a large bill} for the rescue.
- documents: >
    Rebels and the government of Karesh agreed to a 30-day ceasefire on Wednesday, the first since fighting began two
    years ago. The deal was signed after nine days of talks in a neighboring country and takes effect at midnight on
    Friday. It calls for both sides to pull heavy weapons back 15 kilometers and to let aid convoys into the besieged
    city of Dovar, where some 200,000 people have had no regular food deliveries since November. The two sides will
    also exchange 500 prisoners each. It does not address the rebels' main demand, the resignation of President Amad
    Teyo. "This is a pause, not a peace," said the mediator, Sofia Lindqvist. Aid agencies estimate that 18,000 people
    have been killed and 1.4 million driven from their homes. The government disputes those numbers. Hours after the
    signing, residents of Dovar reported shelling that killed at least five people; each side blamed the other. One
    smaller armed group, the Northern Front, was not invited to the talks and said it would not be bound by them. Sixty
    unarmed observers are to monitor the truce. Analysts say both sides are exhausted and short of money, but warn that
    they may use the time to rearm. Forty trucks loaded with flour and medicine are already waiting at the border. Talks
    are to resume on March 3.
  answers:
    - >
      The government of Karesh and rebel forces have signed a {30|60}-day ceasefire, their first in two years of
      conflict. The agreement includes withdrawing heavy weapons, exchanging prisoners and allowing aid into the
      besieged city of Dovar. It does not cover the rebels' demand that President Amad Teyo resign. Shelling{| by
      government forces} killed at least five people shortly after the signing, and the Northern Front has rejected the
      deal. An estimated 18,000 people have died and 1.4 million have been displaced. Negotiations will resume on March 3.
    - >
      A temporary truce in Karesh has raised hopes of relief for around 200,000 people cut off from regular food
      supplies. {Mediator|United Nations envoy} Sofia Lindqvist stressed that the accord falls short of a peace
      settlement. Its prospects are uncertain, as violence continued after it was signed and one armed faction
      {was excluded from|walked out of} the negotiations. Experts also caution that the parties could use the lull to
      rearm. {Unarmed observers|Armed peacekeepers} will oversee the ceasefire, and aid trucks are standing by.
- documents: >
    It looks like an ordinary garden shed. But step inside and you are on the flight deck of an airliner. Retired
    plumber Keith Marsh, 67, has spent eleven years and about £38,000 building a full-size simulator behind his
    semi-detached house in Wexley. Mr Marsh wanted to be a pilot as a boy but was turned down because he is colour
    blind. He bought the seats and the throttles from a scrapyard and made most of the 600 switches himself. Three
    projectors supply the view. His wife Sandra, 65, said: 'I thought it would be a desk and a joystick. Then a lorry
    arrived with the nose of a plane on it.' She has been a passenger only once, and fell asleep. He flies in real time,
    and once spent 13 hours going to Singapore, with sandwiches passed through the window. Word has spread, and two
    trainee pilots now use the shed to practise before their exams. He does not charge them but asks visitors to give
    to the local hospice, which has received £9,000 so far. He has also helped several people to get over a fear of
    flying. The couple's electricity bill has doubled. Oddly, Mr Marsh has been on a real plane just four times. 'I
    don't much like airports,' he said. His next project is to make the whole thing tilt, if he can get it past Sandra.
  answers:
    - >
      Keith Marsh, a 67-year-old retired {plumber|engineer} from Wexley, has built a full-size {|Boeing 737 }flight
      simulator in his garden shed. The project took eleven years and cost around £38,000. Marsh was unable to become a
      pilot because of colour blindness. Trainee pilots use the simulator for free, and visitors' donations have raised
      £9,000 for a local hospice. He has {only flown on a real plane four times|never flown on a real plane} and hopes
      to add a tilting feature next.
    - >
      The piece tells how a pensioner realised his childhood dream of flying by recreating an airliner cockpit at home,
      using scrapyard parts and handmade switches. He takes his hobby seriously, having once completed a 13-hour
      virtual trip to {Singapore|Sydney}. His wife, Sandra, was surprised by the scale of the project{| but now joins
      him on most flights}. The simulator also benefits others, including student pilots and nervous flyers, and raises
      money for charity{| in memory of his brother}.
- documents: >
    A data breach at the insurer Meridian Health exposed the records of 3.1 million customers, the company disclosed on
    Monday, four months after it first noticed the intrusion. The stolen files include names, birth dates and claims
    histories. For about 400,000 people they also include bank details. Meridian said it had seen no sign that the
    information has been misused. The attackers got in with the password of a contractor whose account did not require
    a second login step, according to a filing with regulators. They were inside the network for 19 days. A group
    calling itself Black Heron has claimed responsibility, but the claim could not be verified. The company declined to
    say whether it had received or paid a ransom demand. State law requires notice within 60 days. Meridian says that
    the police asked it to wait. Attorney General Ruth Amari said her office had opened an inquiry. "People had a right
    to know in the spring," she said. At least two class-action suits have been filed. Customers will be offered two
    years of free credit monitoring, and letters will go out this week. The chief information security officer left in
    July; a spokesman said the departure was unrelated. Security experts say that medical records sell for far more than
    card numbers, since they cannot be canceled. They advise customers to check their statements for treatment that they
    never had.
  answers:
    - >
      Meridian Health has revealed a data breach affecting 3.1 million customers, four months after detecting it.
      Hackers used {a contractor's password|a phishing email} to access names, birth dates and claims histories, along
      with bank details for about 400,000 people{| and Social Security numbers}. A group called Black Heron has claimed
      responsibility, though this is unverified. The attorney general has launched an inquiry, and class-action
      lawsuits have been filed. The company is offering {two years|one year} of free credit monitoring.
    - |
      Sure! Here are the key points:

      - Millions of Meridian Health customers had personal information stolen in a cyberattack.
      - The intruders exploited an account that lacked two-step login and remained in the system for 19 {days|weeks}.
      - The insurer is under scrutiny for its late disclosure, which it attributes to a request from the police.
      - It {would not say whether it paid|has denied paying} a ransom.
      - Its security chief {left in July|was fired over the breach}.
      - Experts recommend that customers review their statements for suspicious treatment.
- documents: >
    Archaeologists digging ahead of a new bypass have uncovered a Roman bathhouse with its mosaic floor almost intact.
    The building, near the village of Ashcombe, is thought to date from about AD 250. The mosaic measures six meters by
    four and shows dolphins around a sea god. It lay less than half a meter below a field that has been plowed for
    centuries. "Another few inches and it would have been gone," said site director Helen Prior. Her team of 25 has also
    found more than 300 coins, hairpins, and a roof tile bearing the paw print of a dog. The size of the baths suggests
    that they belonged to a wealthy estate, although no villa has yet been located. Scorch marks indicate that the
    building may have burned down in the fourth century. The discovery poses a problem for the highways agency, because
    the road is meant to run straight through it. Moving the route would add an estimated £4 million and a year of
    delay. Lifting the mosaic and taking it to the county museum would be cheaper, but campaigners want it left where it
    is. Villagers, who have waited 20 years for relief from heavy trucks, are split. A decision is due in October. Until
    then the floor will be covered with sand to protect it. The public can see it on two open days next weekend; all
    2,000 tickets went in an hour.
  answers:
    - >
      A Roman bathhouse with a nearly intact mosaic has been discovered near Ashcombe during work for a new bypass.
      Dating from around AD 250, the mosaic depicts dolphins and {a sea god|the god Neptune riding a chariot}. Other
      finds include over 300 {|gold }coins, hairpins and a tile with a dog's paw print. Rerouting the road would cost
      about £4 million and cause a year's delay, while campaigners oppose moving the mosaic to a museum. A decision is
      expected in {October|December}.
    - >
      A remarkably well-preserved Roman floor has come to light just beneath farmland, in the path of a planned road.
      Excavators led by Helen Prior believe the baths were part of a rich estate and {may have been destroyed by
      fire|were destroyed by invaders}. The find has created a dilemma for officials, who must choose between a costly
      diversion and relocating the mosaic. Local residents are {divided on the issue|united against the road}. Public
      interest is high, with tickets for the open days selling out quickly.
- documents: >
    An airline has apologized to a woman who was told to leave a flight because of her cello. Nadia Petrov had bought a
    second seat for the instrument, which is 190 years old and valued at $150,000, as she has done for years. But after
    she boarded Coastal Air's Friday evening flight from Brennan to Lake City, a flight attendant said that it was too
    large for that type of aircraft. When Petrov objected, airport police were called to walk her off. "I was treated
    like a criminal," she wrote in a post that has been shared 80,000 times. She was put on a flight the next morning
    and missed a rehearsal, but played in the concert that night. The airline at first defended the crew. On Monday it
    said that they had misread the rules, which allow instruments of up to 165 pounds in a window seat. The cello and
    its case weigh 22. Coastal has refunded both tickets, paid for her hotel and promised to retrain its staff. Petrov,
    29, said she accepted the apology but would take the train when she could. The musicians' union says it gets about
    a dozen such complaints a month, and has asked regulators for clearer guidance. Many players refuse to put
    instruments in the hold, where cold and rough handling can crack them.
  answers:
    - >
      Coastal Air has apologized to {|Russian }cellist Nadia Petrov, who was removed from a flight even though she had
      purchased a seat for her $150,000 cello. A flight attendant wrongly said the instrument was too big, and police
      escorted her off the plane. She flew the next morning, missing {a rehearsal|her concert}. The airline admitted
      that the crew misread its rules, refunded her tickets and pledged to retrain staff. Petrov {accepted the
      apology|is considering legal action}.
    - >
      A musician's account of being ejected from a plane over her antique cello has gone viral. The carrier initially
      stood by its employees but later reversed its position, acknowledging that the instrument was permitted on board.
      It has covered her expenses{| and given her a travel voucher}. The 29-year-old says she will favor rail travel in
      future. According to the musicians' union, such incidents are {not unusual|extremely rare}, and it is calling for
      clearer rules.
