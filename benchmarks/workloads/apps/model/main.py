"""Names the species of irises from their measurements. Fitting so small a model takes as long as loading one."""

from typing import Any

import pandas as pd
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

iris = load_iris(as_frame=True)
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(iris.data, iris.target)


def main(parameters: dict[str, Any]) -> dict[str, Any]:
    flowers = pd.DataFrame(parameters.get("flowers", iris.data.head(1)), columns=iris.feature_names)
    return {"species": iris.target_names[model.predict(flowers)].tolist()}
