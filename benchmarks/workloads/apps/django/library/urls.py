from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

BOOKS = [{"title": f"book number {number}", "copies": 1000 * number} for number in range(200)]


class Search(forms.Form):
    title = forms.CharField(max_length=80, required=False)


def shelf(request: HttpRequest, number: int) -> HttpResponse:
    page = Paginator(BOOKS, 20).get_page(number)
    return render(request, "shelf.html", {"page": page, "search": Search(request.GET)})


urlpatterns = [path("admin/", admin.site.urls), path("shelves/<int:number>", shelf, name="shelf")]
