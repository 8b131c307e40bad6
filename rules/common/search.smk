# Inputs, settings and resources of the search rules.


@cache
def chunks(recipe, classes):
    return plan_chunks(resolve(recipe, classes))


def chunk_of(wildcards):
    pairs = chunks(wildcards.recipe, tuple(classes_of(wildcards)))[int(wildcards.chunk)]
    return [list(pair) for pair in pairs]


def one_search(wildcards):
    """The search settings with this job's selector and classifier alone."""
    own = dump(recipe_of(wildcards).search)
    selector, classifier = wildcards.selector, wildcards.classifier
    own["selectors"] = {selector: own["selectors"][selector]}
    own["fitness"] = {classifier: own["fitness"][classifier]}
    return own


def searches(wildcards):
    recipe = recipe_of(wildcards)
    return [
        f"{UNIT}/searches/{selector}/{classifier}.{chunk}.npz".format(**wildcards)
        for selector in recipe.search.selectors
        for classifier in recipe.search.fitness
        for chunk in range(len(chunks(wildcards.recipe, tuple(classes_of(wildcards)))))
    ]


def search_memory(wildcards, attempt):
    wide = recipe_of(wildcards).search.space == "genome"
    return memory(1000 if wide else 500, 12 if wide else 0.2)(wildcards, attempt)


def search_minutes(wildcards, attempt):
    search = recipe_of(wildcards).search
    slow = wildcards.classifier not in ("nb", "knn", "svm", "dt")
    evaluations = search.evaluations * len(chunk_of(wildcards))
    per_thousand = (10 if slow else 0.2) * (10 if search.space == "genome" else 1)
    return minutes(5 + per_thousand * evaluations / 1000, 10)(wildcards, attempt)
