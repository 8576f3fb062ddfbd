"""Quotes the price of a shipment."""

from typing import Annotated, Literal

from fastapi import Depends, FastAPI
from pydantic import BaseModel, Field

Speed = Literal["ground", "air"]


class Parcel(BaseModel):
    grams: int = Field(gt=0)
    fragile: bool = False


class Shipment(BaseModel):
    postcode: str = Field(pattern=r"^\d{5}$")
    speed: Speed
    parcels: list[Parcel] = Field(min_length=1)


class Quote(BaseModel):
    postcode: str
    cents: int


async def cents_per_kilogram() -> dict[Speed, int]:
    return {"ground": 200, "air": 900}


app = FastAPI()


@app.post("/quotes")
async def quote(shipment: Shipment, rates: Annotated[dict[Speed, int], Depends(cents_per_kilogram)]) -> Quote:
    grams = sum(parcel.grams for parcel in shipment.parcels)
    surcharge = sum(150 for parcel in shipment.parcels if parcel.fragile)
    return Quote(postcode=shipment.postcode, cents=grams * rates[shipment.speed] // 1000 + surcharge)
