"""The other learners, each with its defaults and the usual preparation."""

import logging

import numpy as np
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_selector
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def prepared(learner):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = [
        ("numbers", numbers, make_column_selector(dtype_include="number")),
        ("categories", categories, make_column_selector(dtype_exclude="number")),
    ]
    return make_pipeline(ColumnTransformer(columns), learner)


def _as_categories(x, like):
    return x.astype({name: like[name].astype("category").dtype for name in like.select_dtypes(exclude="number")})


def linear(x, y, classifies):
    return prepared(LogisticRegression(max_iter=1000) if classifies else RidgeCV()).fit(x, y).predict


def scikit_learn_mlp(x, y, classifies):
    return prepared((MLPClassifier if classifies else MLPRegressor)(random_state=0)).fit(x, y).predict


def scikit_learn_mlp_scaled(x, y, classifies):
    regressor = TransformedTargetRegressor(MLPRegressor(random_state=0), transformer=StandardScaler())
    return prepared(MLPClassifier(random_state=0) if classifies else regressor).fit(x, y).predict


def boosting(x, y, classifies):
    learner = (HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor)(random_state=0)
    learner.fit(_as_categories(x, x), y)
    return lambda new: learner.predict(_as_categories(new, x))


def catboost(x, y, classifies):
    from catboost import CatBoostClassifier, CatBoostRegressor

    labels = list(x.select_dtypes(exclude="number"))

    def worded(frame):  # it takes no gaps in categories
        return frame.assign(**{name: frame[name].astype(object).fillna("").map(str) for name in labels})

    learner = (CatBoostClassifier if classifies else CatBoostRegressor)(
        random_seed=0, silent=True, allow_writing_files=False
    )
    learner.fit(worded(x), np.asarray(y), cat_features=labels)
    return lambda new: learner.predict(worded(new)).ravel()


def real_mlp(x, y, classifies):
    from pytabkit import RealMLP_TD_Classifier, RealMLP_TD_Regressor

    logging.disable(logging.WARNING)
    medians = x.median(numeric_only=True)  # it takes no gaps in numbers
    learner = (RealMLP_TD_Classifier if classifies else RealMLP_TD_Regressor)(random_state=0, device="cpu")
    learner.fit(_as_categories(x.fillna(medians), x), np.asarray(y, str if classifies else float))
    return lambda new: learner.predict(_as_categories(new.fillna(medians), x))


PEERS = {
    "linear": linear,
    "boosting": boosting,
    "CatBoost": catboost,
    "MLP": scikit_learn_mlp,
    "MLP, target scaled": scikit_learn_mlp_scaled,
    "RealMLP": real_mlp,
}
