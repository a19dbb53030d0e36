from gnnlab.authoring import mistake


@mistake("You centred the rows. The mean is taken down each column.")
class CentresRows:
    def centre(X):
        return X - X.mean(axis=1, keepdims=True)


@mistake("One mean serves the whole table. Each column has its own.")
class OneMean:
    def centre(X):
        return X - X.mean()


@mistake("You subtracted each column's sum, not its mean.")
class SumForMean:
    def centre(X):
        return X - X.sum(axis=0)
