from tests.figures.studied import studied as studied
