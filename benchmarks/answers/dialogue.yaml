# Model-written and model-labelled. See summaries.yaml for the notation.
- documents: The octopus has three hearts and blue blood, and can change the colour of its skin in under a second.
  answers:
    - Oh, I love octopuses! Did you know they have {three|five} hearts?
    - yes , they can change their skin colour in less than a second{| to attract a mate} .
    - They're amazing animals. Their blood is actually {blue|green}.
    - I'm not sure how long they live, but I do know that they have three hearts{| and nine brains}.
- documents: Sourdough is bread made by fermenting dough with wild yeast and lactic acid bacteria, which give it a sour taste and help it keep longer.
  answers:
    - Well, the sour flavour comes from {lactic acid bacteria|added vinegar} and wild yeast.
    - That sounds delicious! Sourdough is made by fermenting the dough{|, a method invented in Egypt}.
    - it keeps {longer|less long} thanks to the fermentation . have you ever baked it ?
    - "{That's a good question, I don't know.|My grandmother baked it every Sunday on her farm.}"
- documents: The marathon is a long-distance race of 42.195 kilometres, usually run on roads. It was one of the original events of the modern Olympics in 1896.
  answers:
    - Wow, good luck! A marathon is {42.195|50} kilometres, and it's usually a road race.
    - It's been part of the modern Olympics since they began in {1896|1924}.
    - right , it is a long distance race{| that about a million people finish every year} .
    - I think it's mostly run on {roads|tracks}.
- documents: Jazz originated in the African-American communities of New Orleans in the late 19th and early 20th centuries, with roots in blues and ragtime.
  answers:
    - Jazz got its start in {New Orleans|Chicago}, and it grew out of blues and ragtime.
    - Nice! It came from African-American communities{|, and Louis Armstrong made it famous}.
    - it dates back to the late {19th|17th} century . who is your favourite musician ?
    - "{Interesting, tell me more!|I play the saxophone in a band on weekends.}"
- documents: Honey bees live in colonies of up to 60,000 workers and a single queen. Workers tell each other where flowers are by a waggle dance.
  answers:
    - Believe it or not, bees {dance|sing} to show each other where the flowers are.
    - A colony can have as many as 60,000 workers, but {only one queen|several queens}.
    - sure , they live in colonies{| and sleep through the winter underground} .
    - Ha, that's true. They're fascinating, aren't they?
- documents: Iceland is a Nordic island country in the North Atlantic. It is the most sparsely populated country in Europe, and its capital is Reykjavik.
  answers:
    - You'll have a great time! The capital is {Reykjavik|Oslo}.
    - No other country in Europe is as {sparsely|densely} populated as Iceland.
    - it ' s an island in the north atlantic{| with lots of volcanoes and hot springs} .
    - Hmm, I don't know much about the food there. I know it's a Nordic country, though.
- documents: Chess is a board game for two players, played on 64 squares. Each player begins with sixteen pieces, and the aim is to checkmate the opponent's king.
  answers:
    - Basically, you win by checkmating the other player's {king|queen}.
    - Each side starts out with {16|12} pieces on a board of 64 squares.
    - it is a two player game{| that came from india} .
    - "{No worries, it takes a while to learn.|Most grandmasters start before the age of six.}"
- documents: Green tea is made from leaves that have not been withered and oxidised as those for black tea are. It originated in China.
  answers:
    - Green tea comes from {China|Japan} originally.
    - Unlike black tea, its leaves {aren't|are} oxidised.
    - good choice ! it started in china{| and it helps you lose weight} .
    - I see. What kind do you usually drink?
