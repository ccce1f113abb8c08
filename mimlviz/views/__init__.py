"""The dashboard: a folder for each view, and the session that they share."""

# In the order of the tabs. Each is called with the session and the datasets, and gives a widget.
# A view is imported and made when its tab is first opened.
VIEWS = {
    "Explore": "mimlviz.views.explore.view:explore_view",
    "Tune": "mimlviz.views.tune.view:tune_view",
    "Compare": "mimlviz.views.compare.view:CompareView",
    "Scenes": "mimlviz.views.scenes.view:scenes_view",
    "My pages": "mimlviz.views.my_pages.view:MyPagesView",
    "Lessons": "mimlviz.views.lesson_list.view:lessons_view",
}
