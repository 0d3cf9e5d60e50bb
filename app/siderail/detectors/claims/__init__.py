"""What an answer states that can be compared with the truth: amounts, dates and quotations."""
